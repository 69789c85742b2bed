"""`gaze-ros calibrate person`."""

import json
import math
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gaze_ros.cli.options import add_input, add_settings, check_outputs, open_input, settings_from
from gaze_ros.core.errors import InputError
from gaze_ros.core.profile import Profile
from gaze_ros.core.transforms import inverse, moved
from gaze_ros.intent.mount import Mount
from gaze_ros.intent.personal_calibration import calibrate
from gaze_ros.intent.spots import LookGatherer, Prompter, Spot, read_spots
from gaze_ros.vision.sources.choose import Intrinsics
from gaze_ros.vision.stream import tracked, waiting_tracker
from gaze_ros.vision.tracker import ScheduledTrackerConfig
from gaze_ros.xr.tracker import XRConfig


def add_arguments(parser: ArgumentParser) -> None:
    add_input(parser)
    parser.add_argument("--spots", type=Path, help="where to look, in order")
    parser.add_argument(
        "--output", type=Path, required=True, help="the profile; a better one stays"
    )
    parser.add_argument("--mount", type=Path, help="the camera's, if spots are in the arm's frame")
    parser.add_argument("--face", help="the person's id, if others are in view")
    headset = parser.add_argument_group("a headset's wearer")
    headset.add_argument("--headset", action="store_true", help="fit their resting pitch instead")
    headset.add_argument("--world", default=XRConfig.world, help="z_up or y_up")
    headset.add_argument("--forward", default=XRConfig.forward, help="as in --forward=-z")
    add_settings(parser, ScheduledTrackerConfig(), "tracker")


def run(arguments: Namespace) -> None:
    output = arguments.output
    check_outputs([output], [arguments.input, arguments.spots, arguments.camera, arguments.mount])
    if arguments.headset:
        from gaze_ros.cli import calibrate_wearer

        return calibrate_wearer.run(arguments)
    if not arguments.spots:
        raise InputError("give --spots: where to look, in order")
    spots = read_spots(arguments.spots)
    if arguments.mount:
        camera_from_base = inverse(Mount.load(arguments.mount).base_from_camera)
        spots = [replace(spot, position=moved(camera_from_base, spot.position)) for spot in spots]
    old = Profile.load(output) if output.exists() else None
    gatherer = LookGatherer(spots, arguments.face)
    weights = _gather(arguments, spots, gatherer)
    seen, looks = gatherer.looks()
    result = calibrate(looks, weights)
    good = looks.subset(result.kept)
    before = float(good.errors().mean())
    with_old = float(good.errors(old).mean()) if old and old.weights == weights else None
    saved = result.held_out < (before if with_old is None else min(before, with_old))
    if saved:
        result.profile.save(output)
    used = [spot for spot, kept in zip(seen, result.kept, strict=True) if kept]
    figures = {
        "looks": len(used),
        "rejected": [spot.name for spot in spots if not any(spot is other for other in used)],
        "before_deg": round(math.degrees(before), 2),
        "old_profile_deg": with_old and round(math.degrees(with_old), 2),
        "after_deg": round(math.degrees(result.held_out), 2),
        "saved": saved,
    }
    if arguments.json:
        print(json.dumps(figures))
        return
    print(f"Used {len(used)} looks. Rejected: {figures['rejected'] or 'none'}.")
    earlier = f", {figures['old_profile_deg']}° with the old profile" if with_old else ""
    print(
        f"Held-out error: {figures['before_deg']}° before{earlier}, {figures['after_deg']}° after."
    )
    print(f"Wrote {output}." if saved else f"That is no better, so {output} is left as it was.")


def _gather(arguments: Namespace, spots: Sequence[Spot], gatherer: LookGatherer) -> str:
    """Play or prompt the looks. Returns the fingerprint of the model that saw them."""
    intrinsics = Intrinsics(arguments.camera)
    tracker = waiting_tracker(settings_from(arguments, ScheduledTrackerConfig()))
    source = open_input(arguments)
    prompter = Prompter(spots, sys.stderr if source.live else None)
    for frame, rays in tracked(source, tracker, intrinsics):
        if (elapsed := prompter.elapsed(frame.stamp)) >= spots[-1].end:
            break
        if elapsed >= 0:
            gatherer.add(elapsed, rays)
    return tracker.estimator.weights.fingerprint
