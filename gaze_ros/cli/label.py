"""`gaze-ros label`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from gaze_ros.cli.data_options import add_choice_of_rows, chosen_samples
from gaze_ros.core.errors import InputError
from gaze_ros.training.datasets.labels_csv import LABELS, write_labels
from gaze_ros.training.labelling import labelled
from gaze_ros.training.peers import PeerChain
from gaze_ros.vision.estimator import GazeEstimator


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a folder whose labels.csv has a `file` column")
    parser.add_argument("output", type=Path, help="a new folder, for the new labels.csv")
    parser.add_argument("--peers", type=Path, required=True, help="MediaPipe's and Intel's models")
    parser.add_argument("--model", help="average Intel's gaze with that of these weights")
    add_choice_of_rows(parser)


def run(arguments: Namespace) -> None:
    data, output = arguments.data, arguments.output
    if not (data / LABELS).is_file():
        raise InputError(f"{data} has no {LABELS}: list its pictures there, under `file`")
    if (output / LABELS).exists():
        raise InputError(f"{output} already holds a data set: name a new folder")
    (samples,) = chosen_samples(arguments, [data], training=True)
    student = GazeEstimator(arguments.model) if arguments.model else None
    write_labels(output, labelled(samples, data, output, PeerChain(arguments.peers), student))
