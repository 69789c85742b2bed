"""`gaze-ros evaluate`."""

import csv
import json
import math
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gaze_ros.cli.data_options import add_choice_of_rows, chosen_samples
from gaze_ros.cli.options import check_outputs
from gaze_ros.core.errors import InputError, require
from gaze_ros.core.files import replacing
from gaze_ros.core.tables import as_text
from gaze_ros.networks.runtime import DEVICES
from gaze_ros.training import report
from gaze_ros.training.datasets import xgaze
from gaze_ros.training.datasets.labels_csv import LABELS
from gaze_ros.training.prediction import Prediction, predict
from gaze_ros.vision.estimator import GazeEstimator


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a folder with labels.csv, or an official set")
    parser.add_argument("--model", default="compact", help="a preset or a weight file")
    parser.add_argument("--device", default="auto", choices=DEVICES)
    parser.add_argument("--predictions", type=Path, help="write a CSV row for each picture")
    parser.add_argument("--plot", type=Path, help="draw the report: a .png, .pdf or .svg file")
    parser.add_argument("--submission", type=Path, help="write ETH-XGaze's test set's results")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_choice_of_rows(parser)


def run(arguments: Namespace) -> None:
    data = arguments.data
    check_outputs([arguments.predictions, arguments.plot, arguments.submission], [data / LABELS])
    if arguments.plot:
        require("matplotlib", "datasets")
        if arguments.plot.suffix.lower() not in (".png", ".pdf", ".svg"):
            raise InputError(f"cannot draw {arguments.plot}: end its name in .png, .pdf or .svg")
    if arguments.submission and not (data / xgaze.SPLIT_FILE).exists():
        raise InputError(f"{data} has no {xgaze.SPLIT_FILE}: a submission is for ETH-XGaze")
    split = "test" if arguments.submission else "train"
    (samples,) = chosen_samples(arguments, [data], xgaze_split=split)
    predictions = predict(samples, GazeEstimator(arguments.model, device=arguments.device))
    if arguments.predictions:
        _write_predictions(arguments.predictions, predictions)
    if arguments.submission:
        xgaze.write_submission(arguments.submission, np.array([p.angles for p in predictions]))
    figures = report.report(predictions)
    if arguments.plot:
        report.plot(figures, arguments.plot)
    print(json.dumps(figures, indent=2) if arguments.json else report.as_table(figures))


def _write_predictions(path: Path, predictions: Sequence[Prediction]) -> None:
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["file", "yaw_deg", "pitch_deg", "sigma_deg", "eye_contact"])
        for p in predictions:
            cells = [""] * 4
            if p.estimate:
                degrees = (f"{math.degrees(a):.3f}" for a in (*p.angles, p.estimate.sigma))
                cells = [*degrees, str(int(p.eye_contact))]
            rows.writerow([as_text(p.sample.file), *cells])
