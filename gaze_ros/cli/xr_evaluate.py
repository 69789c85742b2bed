"""`gaze-ros xr evaluate`."""

import math
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaze_ros.cli.options import check_outputs, print_rows
from gaze_ros.cli.xr_train import add_data, recordings_from
from gaze_ros.networks.weights import HEADSET_MODEL, Cone, Weights
from gaze_ros.networks.xr_designs import XRDesign
from gaze_ros.training.xr.scores import Scores, score, score_head, whole_windows
from gaze_ros.xr.model import XRModel
from gaze_ros.xr.motion import ARIA_REST_PITCH_DEG, joined, pitched_down


def add_arguments(parser: ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument("--model", default=HEADSET_MODEL, help="as for `xr replay`")
    parser.add_argument("--rest-pitch-deg", type=float, default=ARIA_REST_PITCH_DEG)
    parser.add_argument(
        "--fit-cone", type=Path, metavar="FILE", help="write the weights, with a cone for this data"
    )


def run(arguments: Namespace) -> None:
    check_outputs([arguments.fit_cone], [arguments.data])
    model, pitch = XRModel.load(arguments.model), math.radians(arguments.rest_pitch_deg)
    motion = joined([recording.motion for recording in recordings_from(arguments)])
    frames = whole_windows(motion, 1)
    if arguments.fit_cone:
        cone = score(replace(model, cone=Cone(scale=1.0)), motion, pitch, frames).cone()
        replace(Weights.load(arguments.model, XRDesign), cone=cone).save(arguments.fit_cone)
        model = replace(model, cone=cone)
    no_hands = replace(motion, hands=motion.hands * np.nan, wrists=motion.wrists * np.nan)
    inputs = {
        "everything": motion,
        "no objects": replace(motion, objects=motion.objects[:, :0]),
        "no hands": no_hands,
        "head alone": replace(no_hands, objects=motion.objects[:, :0]),
    }
    rows = [_row(name, score(model, m, pitch, frames), cone=True) for name, m in inputs.items()]
    rows.append(_row("pitched head", score_head(motion, pitched_down(pitch)[:, 0], frames)))
    print_rows(arguments, rows, f"{len(frames)} windows of {arguments.data}")


def _row(name: str, scores: Scores, *, cone: bool = False) -> dict[str, object]:
    figures = {
        "newest_deg": np.degrees(scores.newest),
        "all_frames_deg": np.degrees(scores.all_frames),
    }
    if cone:
        figures |= {
            "sigma_deg": np.degrees(scores.sigmas),
            "in_cone": scores.newest <= scores.sigmas,
        }
    means = {key: round(float(values.mean()), 3) for key, values in figures.items()}
    return {"inputs": name} | {key: mean for key, mean in means.items() if not math.isnan(mean)}
