"""`gaze-ros calibrate`: one file for each thing that can be calibrated."""

from argparse import ArgumentParser, Namespace

from gaze_ros.cli import calibrate_camera, calibrate_cone, calibrate_errors, calibrate_person


def add_arguments(parser: ArgumentParser) -> None:
    subparsers = parser.add_subparsers(required=True, metavar="WHAT")
    for name, command, summary in (
        ("person", calibrate_person, "Fit a profile from looks at five to nine known spots."),
        ("camera", calibrate_camera, "Fit a camera's pose from a marker that the gripper holds."),
        ("errors", calibrate_errors, "Store a model's errors on real people, for `trials`."),
        ("cone", calibrate_cone, "Scale a model's cone on labelled pictures of real people."),
    ):
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        subparser.add_argument("--json", action="store_true", help="print the figures as JSON")
        subparser.set_defaults(calibrate=command.run)
        command.add_arguments(subparser)


def run(arguments: Namespace) -> None:
    arguments.calibrate(arguments)
