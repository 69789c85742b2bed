"""The demo: the headset's node on a simulated activity, filmed from the wearer's eyes."""

import math
import tempfile
from pathlib import Path

import cv2
import numpy as np
from std_msgs.msg import String
from vision_msgs.msg import Detection3DArray

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.errors import DeviceError
from gaze_ros.core.geometry import angle_between
from gaze_ros.core.ray_messages import rays_of
from gaze_ros.core.samples import GazeRay
from gaze_ros.ros.headset import OBJECT_SIDE, write_headset_bag
from gaze_ros.ros.processes import local_graph
from gaze_ros.ros.wiring import XR, defaults, xr
from gaze_ros.sim.wearer import simulated_recording
from gaze_ros.vision.drawing import VALID_RGB, caption
from gaze_ros.vision.video_file import writing_video
from gaze_ros.xr.conventions import SIDES
from gaze_ros.xr.motion import ARIA_REST_PITCH_DEG, RATE_HZ, Motion, pitched_down

_SECONDS, _SEED = 10.0, 900  # In no training set.
_VIEW = Camera.from_field(720, 540, 90)
_HEAD_FROM_VIEW = pitched_down(math.radians(ARIA_REST_PITCH_DEG)) @ [
    [0, 0, 1],
    [-1, 0, 0],
    [0, -1, 0],
]


def run_xr(video: Path) -> str:
    """Returns the error against the simulation's own gaze."""
    motion = simulated_recording(2, _SEED, _SECONDS).motion
    rays: list[GazeRay] = []
    hands: list[str] = []
    with tempfile.TemporaryDirectory() as folder, local_graph() as graph:
        write_headset_bag(bag := Path(folder, "bag"), motion)
        listen = graph.node.create_subscription
        listen(Detection3DArray, "gaze/rays", lambda m: rays.extend(rays_of(m, np.eye(4))), 100)
        listen(String, "xr/attended_hand", lambda m: hands.append(m.data), 100)
        nodes = list(map(graph.run, xr(defaults(XR, bag=str(bag)))))
        while all(node.poll() is None for node in nodes):
            graph.spin()
    if not rays:
        raise DeviceError("the node gave no ray: its own messages, above, say why")
    frames = [round((ray.stamp - 1) * RATE_HZ) for ray in rays]
    with writing_video(video) as add:
        for frame, ray, hand in zip(frames, rays, hands, strict=False):
            add(_drawn(motion, frame, ray, hand), ray.stamp)
    error = np.degrees(angle_between([ray.direction for ray in rays], motion.gaze[frames]).mean())
    return f"{len(rays)} rays, with a mean error of {error:.1f}°"


def _drawn(motion: Motion, frame: int, ray: GazeRay, attended: str) -> Picture:
    canvas = np.full((_VIEW.height, _VIEW.width, 3), 45, np.uint8)
    eyes, axes = motion.head_position[frame], motion.head_rotation[frame] @ _HEAD_FROM_VIEW

    def ball(
        point: Array, radius: float, colour: tuple[int, int, int], thickness: int = -1
    ) -> None:
        seen = (point - eyes) @ axes
        if seen[2] > 0.05:
            centre = _VIEW.project([seen])[0].round().astype(int).tolist()
            cv2.circle(
                canvas, centre, round(_VIEW.fx * radius / seen[2]), colour, thickness, cv2.LINE_AA
            )

    for centre in motion.objects[frame]:
        ball(centre, OBJECT_SIDE / 2, (80, 140, 255))
    for side, points in zip(SIDES, motion.hands[frame], strict=True):
        for point in points:
            ball(point, 0.007, (255, 155, 25) if side == attended else (170, 170, 170))
    ball(eyes + motion.gaze[frame], 0.015, (255, 255, 255))
    ball(eyes + ray.direction, 0.015, VALID_RGB)
    ball(eyes + ray.direction, math.tan(ray.sigma), VALID_RGB, 2)
    caption(canvas, "SIMULATED   white: true gaze   green: estimate   orange: attended hand")
    return canvas
