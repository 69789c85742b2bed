"""The demo: the real nodes and a libqi stand-in greet a rendered visitor."""

import time
from pathlib import Path

from hri_msgs.msg import IdsList
from sensor_msgs.msg import Image
from std_msgs.msg import String

from gaze_ros.core.errors import DeviceError
from gaze_ros.core.headers import seconds
from gaze_ros.ros.processes import local_graph
from gaze_ros.ros.wiring import PEPPER, defaults, pepper
from gaze_ros.vision.drawing import caption
from gaze_ros.vision.sources.messages import picture_of
from gaze_ros.vision.video_file import writing_video

_PATIENCE_S, _SPEECH_SHOWN_S = 90.0, 2.0


def run_pepper(video: Path) -> str:
    """Returns what the stand-in was told to say, and what the visitor was doing then."""
    doing, engaged, said = [""], [False], list[tuple[float, str, str]]()

    def on_picture(message: Image) -> None:
        picture = picture_of(message).copy()
        speaking = said and time.monotonic() - said[-1][0] < _SPEECH_SHOWN_S
        robot = f'Pepper: "{said[-1][1]}"' if speaking else "engaged" * engaged[0]
        caption(picture, f"SIMULATED   {doing[0]}   {robot}")
        add(picture, seconds(message.header))

    with writing_video(video) as add, local_graph() as graph:
        for kind, topic, callback in (
            (Image, "gaze/image", on_picture),
            (String, "visitor/doing", lambda m: doing.insert(0, m.data)),
            (IdsList, "attention/engaged", lambda m: engaged.insert(0, bool(m.ids))),
            (
                String,
                "pepper/stand_in/said",
                lambda m: said.append((time.monotonic(), m.data, doing[0])),
            ),
        ):
            graph.node.create_subscription(kind, topic, callback, 10)
        nodes, end = list(map(graph.run, pepper(defaults(PEPPER)))), time.monotonic() + _PATIENCE_S
        while time.monotonic() < end and all(node.poll() is None for node in nodes):
            graph.spin()
            end = min(end, said[1][0] + _SPEECH_SHOWN_S) if len(said) > 1 else end
        if len(said) < 2:
            raise DeviceError("nobody was greeted: the nodes' own messages, above, say why")
    return "Pepper said " + ", and ".join(f'"{w}" as the visitor {act}' for _, w, act in said)
