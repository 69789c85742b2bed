"""`gaze-ros calibrate errors`."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from itertools import chain

import numpy as np

from gaze_ros.cli import calibrate_cone
from gaze_ros.cli.data_options import chosen_samples
from gaze_ros.cli.options import check_outputs
from gaze_ros.training.real_errors import measure_errors
from gaze_ros.vision.estimator import GazeEstimator


def add_arguments(parser: ArgumentParser) -> None:
    calibrate_cone.add_arguments(parser)


def run(arguments: Namespace) -> None:
    check_outputs([arguments.output], [])
    estimator = GazeEstimator(arguments.model)
    errors = measure_errors(list(chain(*chosen_samples(arguments, arguments.data))), estimator)
    replace(estimator.weights, errors=errors).save(arguments.output)
    figures = [
        {"camera_m": distance, "people": len(people)}
        | {
            f"{part}_rms_deg": np.degrees(
                np.sqrt(np.mean([getattr(person, part) ** 2 for person in people], axis=0))
            )
            .round(2)
            .tolist()
            for part in ("bias", "residual", "jitter")
        }
        for distance, people in errors.items()
    ]
    print(json.dumps(figures) if arguments.json else "\n".join(map(str, figures)))
