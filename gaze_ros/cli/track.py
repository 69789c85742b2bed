"""`gaze-ros track`."""

import logging
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from tqdm import tqdm

from gaze_ros.cli.options import add_input, add_settings, check_outputs, open_input, settings_from
from gaze_ros.cli.ray_table import writing_rays
from gaze_ros.core.errors import DeviceError, InputError
from gaze_ros.core.profile import Profile
from gaze_ros.core.samples import GazeRay
from gaze_ros.vision.drawing import annotated
from gaze_ros.vision.sources.choose import Intrinsics
from gaze_ros.vision.sources.frame import Frame
from gaze_ros.vision.stream import tracked, waiting_tracker
from gaze_ros.vision.tracker import GazeTracker, ScheduledTrackerConfig

Results = Iterator[tuple[Frame, list[GazeRay]]]


def add_arguments(parser: ArgumentParser) -> None:
    add_input(parser)
    parser.add_argument("--csv", type=Path, help="write the rows here, not to standard output")
    parser.add_argument("--video", type=Path, help="write the annotated pictures as a video")
    parser.add_argument("--profile", type=Path, help="one person's calibration")
    parser.add_argument(
        "--face", help="the id that the profile is for; default: the first, if alone"
    )
    add_settings(parser, ScheduledTrackerConfig(), "tracker")


def run(arguments: Namespace) -> None:
    check_outputs(
        [arguments.csv, arguments.video], [arguments.input, arguments.camera, arguments.profile]
    )
    intrinsics = Intrinsics(arguments.camera)
    source = open_input(arguments)
    tracker = waiting_tracker(settings_from(arguments, ScheduledTrackerConfig()))
    results = tracked(source, tracker, intrinsics)
    if arguments.profile:
        profile = Profile.load(arguments.profile)
        profile.check_weights(tracker.estimator.weights.fingerprint)
        results = _with_profile(results, tracker, profile, arguments.face)
    failure = None
    with ExitStack() as outputs:
        table, add_picture = outputs.enter_context(writing_rays(arguments.csv)), None
        if arguments.video:
            from gaze_ros.vision.video_file import writing_video

            add_picture = outputs.enter_context(writing_video(arguments.video))
        hide_bar = None if arguments.csv or not sys.stdout.isatty() else True
        try:
            for frame, rays in tqdm(results, total=source.count, unit="frame", disable=hide_bar):
                table.add(frame.source, frame.index, rays)
                if add_picture:
                    add_picture(annotated(frame.rgb, tracker.camera, rays), frame.stamp)
            if not table.started:
                raise InputError(f"{arguments.input} has no frames: record it again")
        except (KeyboardInterrupt, DeviceError) as error:
            # A live run cannot be repeated, so what it gathered is kept.
            if not (source.live and table.started):
                raise
            failure = error
    if isinstance(failure, DeviceError):
        raise failure


def _with_profile(
    results: Results, tracker: GazeTracker, profile: Profile, face_id: str | None
) -> Results:
    """Give the profile to one track, from its first frame on."""
    given = warned = False
    for frame, rays in results:
        ids = [ray.id for ray in rays]
        if not given and ids and (face_id is None or face_id in ids):
            if face_id is None and len(ids) > 1:
                raise InputError(
                    f"the faces {ids} are in view: say whose profile it is with --face"
                )
            tracker.set_profile(face_id or ids[0], profile)
            rays, given = tracker.follow(frame.rgb, frame.stamp, frame.depth), True
        elif given and not warned and not tracker.calibrated:
            logging.warning("the profile ended with its track, at frame %d", frame.index)
            warned = True
        yield frame, rays
    if face_id and not given:
        raise InputError(f"nobody had the id {face_id}: run without --profile to see the ids")
