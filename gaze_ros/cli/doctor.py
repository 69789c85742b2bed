"""`gaze-ros doctor`."""

import json
from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import asdict
from functools import partial

from gaze_ros.cli.options import require_ros
from gaze_ros.core.errors import InputError, MissingExtraError
from gaze_ros.core.findings import Finding, NotApplicable
from gaze_ros.networks.runtime import DEVICES, choose_device
from gaze_ros.robots.pepper.session import Login, Session, SessionConfig, url_of
from gaze_ros.vision.estimator import GazeEstimator
from gaze_ros.vision.follower import Follower
from gaze_ros.vision.sources.choose import open_source
from gaze_ros.xr.model import XRModel


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--model", default="compact", help="a preset or a weight file")
    parser.add_argument("--device", default="auto", choices=DEVICES)
    parser.add_argument("--camera", help="`realsense` or a webcam index, if no node holds it")
    parser.add_argument("--namespace", default="/", help="of the camera and the arm")
    parser.add_argument("--compressed", action="store_true", help="take its compressed topics")
    parser.add_argument("--frame", default="", help="what tf should join the camera to")
    parser.add_argument("--arm", default="", help="fr3, panda or a file, to check its driver")
    parser.add_argument("--robot", default="", help="Pepper's address, to check the connection")
    parser.add_argument("--seconds", type=float, default=4.0, help="to listen. Default: 4")
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def run(arguments: Namespace) -> int:
    """The exit status is 1 if a check has failed."""
    if not 0 < arguments.seconds <= 600:
        raise InputError(f"--seconds is {arguments.seconds}: use more than 0, up to 600")
    findings = [
        Finding.of("weights", partial(_weights, arguments.model)),
        Finding.of("devices", partial(_devices, arguments.device, arguments.camera)),
        *_graph(arguments),
        Finding.of("Pepper", partial(_pepper, arguments.robot)),
    ]
    lines = (f"{f.check:11}{f.status:9}{f.message}" for f in findings)
    print(json.dumps(list(map(asdict, findings))) if arguments.json else "\n".join(lines))
    return int(any(finding.status == "failed" for finding in findings))


def _weights(model: str) -> str:
    Follower(), XRModel.load()
    return f"{model} is {GazeEstimator(model, device='cpu').weights.fingerprint}"


def _devices(device: str, camera: str | None) -> str:
    said = f"networks run on the {choose_device(device)}"
    if not camera:
        return said
    with closing(open_source(camera).frames) as frames:
        if (frame := next(frames, None)) is None:
            raise InputError(f"{camera} gave no picture: check its cable")
    return f"{said}, and {camera} gives {frame.size[0]}x{frame.size[1]} pictures"


def _graph(arguments: Namespace) -> list[Finding]:
    try:
        require_ros()
    except MissingExtraError as error:
        return [Finding("ROS", "skipped", str(error))]
    from gaze_ros.ros.doctor import Doctor
    from gaze_ros.ros.inputs import CameraInputConfig
    from gaze_ros.ros.live_source import listening

    config = CameraInputConfig(compressed=arguments.compressed)
    with listening(arguments.namespace) as ends:
        doctor = Doctor(
            *ends, config, listen_s=arguments.seconds, arm=arguments.arm, frame=arguments.frame
        )
        return [Finding.of(name, check) for name, check in doctor.checks().items()]


def _pepper(address: str) -> str:
    if not address:
        raise NotApplicable("give --robot")
    url, config = url_of(address), SessionConfig()
    login = Login(config) if url.startswith("tcps") else None
    with closing(Session(url, login, config.timeout_s)) as session:
        offered = session.ping()
    if "ALTextToSpeech" not in offered:
        raise InputError(
            f"{url} has no ALTextToSpeech: wait until NAOqi has started, or restart it"
        )
    return f"{url} answers, and can speak"
