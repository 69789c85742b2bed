"""`gaze-ros demo`."""

import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from gaze_ros.cli.options import check_outputs, require_ros
from gaze_ros.core.errors import InputError
from gaze_ros.vision.pictures import PICTURE_SUFFIXES, write_picture
from gaze_ros.vision.sources.choose import Intrinsics, open_source
from gaze_ros.vision.video_file import check_video_name


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "what",
        nargs="?",
        choices=list(_DEMOS),
        help="`cell`, the default, and the others are simulated; `gaze` draws rays on real faces",
    )
    parser.add_argument("--input", help="your own file, webcam index or `realsense`")
    parser.add_argument("--camera", type=Path, help="its intrinsics")
    parser.add_argument("--seconds", type=float, default=8.0, help="the most to watch it")
    parser.add_argument("--output", type=Path, help="default: output/demo.mp4; for `gaze`, .png")
    parser.add_argument("--no-rviz", action="store_true", help="even where there is one")


def run(arguments: Namespace) -> None:
    picture = arguments.output and arguments.output.suffix.lower() in PICTURE_SUFFIXES
    what = arguments.what or ("gaze" if arguments.input or picture else "cell")
    output = arguments.output or Path("output/demo.png" if what == "gaze" else "output/demo.mp4")
    if what != "gaze":
        check_video_name(output)
        if arguments.input:
            raise InputError(f"the {what} demo is simulated: leave out --input, or ask for `gaze`")
    elif output.suffix.lower() not in PICTURE_SUFFIXES:
        raise InputError(f"cannot write {output}: end its name in .png or .jpg")
    output.parent.mkdir(parents=True, exist_ok=True)
    check_outputs([output], [arguments.input, arguments.camera])
    print(f"{_DEMOS[what](arguments, output)}. Wrote {output}")


def _cell(arguments: Namespace, output: Path) -> str:
    require_ros()
    from gaze_ros.ros.cell_demo import run_cell

    return f"Simulated. {run_cell(output, rviz=not arguments.no_rviz)}"


def _pepper(_: Namespace, output: Path) -> str:
    require_ros()
    from gaze_ros.ros.pepper_demo import run_pepper

    return f"Simulated. {run_pepper(output)}"


def _xr(_: Namespace, output: Path) -> str:
    require_ros()
    from gaze_ros.ros.xr_demo import run_xr

    return f"Simulated. {run_xr(output)}"


def _gaze(arguments: Namespace, output: Path) -> str:
    require_ros()
    from gaze_ros.ros.camera_bag import write_camera_bag
    from gaze_ros.ros.gaze_demo import portrait_frames, run_graph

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
    return f"Gaze rays on {outcome.frames_with_rays} of {outcome.frames} frames"


_DEMOS = {"cell": _cell, "pepper": _pepper, "xr": _xr, "gaze": _gaze}
