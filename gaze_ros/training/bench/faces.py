"""Timing the tracker, and the peer chain on the same frames in the same run."""

from collections.abc import Iterable
from pathlib import Path

import cv2

from gaze_ros.core.arrays import Array
from gaze_ros.core.camera import Camera
from gaze_ros.sim.crowd import crowd_frames
from gaze_ros.training.bench.figures import Figures, Stopwatch
from gaze_ros.training.peers import PeerChain
from gaze_ros.vision.detector import FaceDetector
from gaze_ros.vision.follower import Follower
from gaze_ros.vision.likeness import Likeness
from gaze_ros.vision.sources.frame import Frame
from gaze_ros.vision.tracker import GazeTracker, ScheduledTrackerConfig

SIZES = {"480p": (640, 480), "720p": (1280, 720), "1080p": (1920, 1080)}
_CROWDS = {"480p": (0, 1), "720p": (0, 1, 4, 10), "1080p": (0, 1, 4, 10)}
_FRAMES = 120


def time_tracker(frames: Iterable[Frame], tracker: GazeTracker, peers: PeerChain | None) -> Figures:
    """By the number of faces in view. Ours includes detection; the chain is told where they are."""
    watch, meshes = Stopwatch(), dict[str, Array]()
    for frame in frames:
        with watch.timing():
            rays = tracker.process(frame.rgb, frame.stamp, frame.depth)
            watch.name = f"process, faces: {len(rays)}"
        if peers and rays:
            meshes = {r.id: meshes.get(r.id, r.face.box.reshape(2, 2)) for r in rays if r.face}
            with watch.timing(f"peer chain, faces: {len(rays)}"):
                for face_id, previous in meshes.items():
                    meshes[face_id], _ = peers.mesh(frame.rgb, previous)
                    peers.head_and_gaze(frame.rgb, meshes[face_id])
    return dict(sorted(watch.figures().items()))


def time_crowds(config: ScheduledTrackerConfig, peers: Path | None) -> Figures:
    """Each size and number of faces. A panning camera is the worst case: all is searched."""
    cv2.setNumThreads(config.threads)
    figures, chain = Figures(), PeerChain(peers) if peers else None
    for size, crowds in _CROWDS.items():
        tracker = GazeTracker(Camera.from_field(*SIZES[size]), config)
        tracker.process(next(crowd_frames(tracker.camera, 1, 1)).rgb, 0.0)
        for faces, panning in [*((count, True) for count in crowds), (0, False), (1, False)]:
            tracker.reset()
            frames = crowd_frames(tracker.camera, faces, _FRAMES, panning=panning)
            title = f"{size} {'panning' if panning else 'still'}"
            figures |= {
                f"{title} {n}": row for n, row in time_tracker(frames, tracker, chain).items()
            }
    return figures


def time_stages(config: ScheduledTrackerConfig) -> Figures:
    """The parts of one face's frame, at 720p."""
    cv2.setNumThreads(config.threads)
    camera, watch = Camera.from_field(*SIZES["720p"]), Stopwatch()
    tracker, detector = GazeTracker(camera, config), FaceDetector(config)
    follower = Follower(config.landmark_model, threads=config.threads)
    for frame in crowd_frames(camera, 1, _FRAMES):
        faces = [ray.face.landmarks for ray in tracker.process(frame.rgb, frame.stamp) if ray.face]
        with watch.timing("stage: landmarks"):
            follower.step(camera, frame.rgb, faces)
        with watch.timing("stage: likeness"):
            [Likeness.of(camera, frame.rgb, face) for face in faces]
        with watch.timing("stage: Pan-AP"):
            tracker.estimator(camera, frame.rgb, faces)
    searches = Stopwatch()
    for frame in crowd_frames(camera, 1, 10):
        with searches.timing("stage: detection"):
            detector.detect(frame.rgb)
    return watch.figures() | searches.figures(1 / max(config.rescan_period_s, 1 / 30))
