"""`gaze-ros calibrate cone`."""

import json
import math
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from gaze_ros.cli.data_options import add_choice_of_rows, chosen_samples
from gaze_ros.cli.options import check_outputs
from gaze_ros.training.cone import fit_cone
from gaze_ros.vision.estimator import GazeEstimator


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, nargs="+", help="people who were not trained on")
    parser.add_argument("--model", required=True, help="a preset or a weight file")
    parser.add_argument("--output", type=Path, required=True, help="the new weight file")
    add_choice_of_rows(parser)


def run(arguments: Namespace) -> None:
    check_outputs([arguments.output], [])
    estimator = GazeEstimator(arguments.model)
    cone, coverage = fit_cone(chosen_samples(arguments, arguments.data), estimator)
    replace(estimator.weights, cone=cone).save(arguments.output)
    figures = {"scale": cone.scale, "floor_deg": math.degrees(cone.floor), "coverage": coverage}
    text = "\n".join(f"{name}: {value}" for name, value in figures.items())
    print(json.dumps(figures) if arguments.json else text)
