"""Timing the tracker, and the peer chain on the same frames in the same run."""

import time
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.training.peers import PeerChain
from gaze_ros.vision.sources.choose import Intrinsics
from gaze_ros.vision.sources.frame import Source
from gaze_ros.vision.stream import frames_for
from gaze_ros.vision.tracker import GazeTracker


def summary(seconds: Sequence[float]) -> dict[str, float]:
    """The count, and the mean and two percentiles in milliseconds."""
    values = 1000 * np.array(seconds)
    p50, p99 = np.percentile(values, [50, 99]).round(2).tolist()
    return {"frames": len(values), "mean_ms": round(values.mean(), 2), "p50_ms": p50, "p99_ms": p99}


def time_tracker(
    source: Source, tracker: GazeTracker, intrinsics: Intrinsics, peers: PeerChain | None
) -> dict[str, dict[str, float]]:
    """By the number of faces in view. Ours includes detection; the chain is told where they are."""
    times = defaultdict(list)
    meshes: dict[str, Array] = {}
    for frame in frames_for(source, tracker, intrinsics):
        started = time.perf_counter()
        rays = tracker.process(frame.rgb, frame.stamp, frame.depth)
        times[f"process, faces: {len(rays)}"].append(time.perf_counter() - started)
        if peers and rays:
            meshes = {
                ray.id: meshes.get(ray.id, ray.face.box.reshape(2, 2)) for ray in rays if ray.face
            }
            started = time.perf_counter()
            for face_id, previous in meshes.items():
                meshes[face_id], _ = peers.mesh(frame.rgb, previous)
                peers.head_and_gaze(frame.rgb, meshes[face_id])
            times[f"peer chain, faces: {len(rays)}"].append(time.perf_counter() - started)
    return {name: summary(seconds) for name, seconds in sorted(times.items())}
