"""Reading `gaze/rays`, whether rclpy or a bag reader made the message."""

import math
from typing import Any

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.errors import InputError
from gaze_ros.core.headers import FURTHEST, seconds, transform_of
from gaze_ros.core.samples import SIGMA_IN_DEVIATIONS, GazeRay

_MOST_PEOPLE = 100


def rays_of(message: Any, target_from_frame: Array) -> list[GazeRay]:
    """A vision_msgs/Detection3DArray's, in another frame."""
    if len({entry.id for entry in message.detections}) != len(message.detections):
        raise InputError("two rays have one id: give each person their own")
    if len(message.detections) > _MOST_PEOPLE:
        raise InputError(f"there are over {_MOST_PEOPLE} rays: fix their publisher")
    rays = []
    for entry in message.detections:
        if not entry.results or not entry.id:
            raise InputError("a ray has no id or no results: see docs/ros.md")
        result = entry.results[0]
        pose = target_from_frame @ transform_of(result.pose.pose)
        variance = result.pose.covariance[21]
        if not (0 <= variance < 10 and np.abs(pose[:3, 3]).max() < FURTHEST):
            raise InputError("a ray's origin or covariance is absurd: fix its publisher")
        ray = GazeRay(
            id=entry.id,
            stamp=seconds(message.header),
            origin=pose[:3, 3],
            direction=pose[:3, 2],
            raw_direction=pose[:3, 2],
            sigma=math.sqrt(variance) * SIGMA_IN_DEVIATIONS,
            valid=result.hypothesis.score > 0,
        )
        rays.append(ray)
    return rays
