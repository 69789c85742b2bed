"""`gaze-ros demo`."""

import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from gaze_ros.cli.options import check_outputs, require_ros
from gaze_ros.core.errors import InputError
from gaze_ros.vision.pictures import PICTURE_SUFFIXES, write_picture
from gaze_ros.vision.sources.choose import Intrinsics, open_source


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--input", help="your own file, webcam index or `realsense`")
    parser.add_argument("--camera", type=Path, help="its intrinsics")
    parser.add_argument("--seconds", type=float, default=8.0, help="the most to watch")
    parser.add_argument("--output", type=Path, default=Path("output/demo.png"))


def run(arguments: Namespace) -> None:
    require_ros()
    from gaze_ros.ros.camera_bag import write_camera_bag
    from gaze_ros.ros.demo import portrait_frames, run_graph

    output = arguments.output
    if output.suffix.lower() not in PICTURE_SUFFIXES:
        raise InputError(f"cannot write {output}: end its name in .png or .jpg")
    output.parent.mkdir(parents=True, exist_ok=True)
    check_outputs([output], [arguments.input, arguments.camera])
    with tempfile.TemporaryDirectory() as folder:
        source = arguments.input or f"{folder}/portrait"
        if arguments.input:
            # One frame now, so that bad input is one line and not a failed node.
            with closing(open_source(source).frames) as frames:
                if first := next(frames, None):
                    Intrinsics(arguments.camera)(first)
        else:
            write_camera_bag(Path(source), portrait_frames())
        outcome = run_graph(source, arguments.camera, arguments.seconds)
    assert outcome.picture is not None
    write_picture(output, outcome.picture)
    print(f"Gaze rays on {outcome.frames_with_rays} of {outcome.frames} frames. Wrote {output}")
