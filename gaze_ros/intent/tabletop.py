"""Finding the objects on a table in a depth picture."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from gaze_ros.core.arrays import Array
from gaze_ros.core.camera import Camera
from gaze_ros.core.config import Config, setting
from gaze_ros.core.errors import InputError
from gaze_ros.core.geometry import frame_along, unit
from gaze_ros.core.samples import SceneObject
from gaze_ros.core.transforms import about_z, inverse, moved, rigid

_SAMPLES_ACROSS = 420
_CELL = 0.004
_ON_PLANE, _NOISE_AT_A_METRE = 0.008, 0.005
_HIGHEST_SUPPORT, _WALL_THICKNESS = 0.06, 0.02
_PLANE_TRIALS, _PLANE_SAMPLES = 200, 2000
_LEAST_TABLE_SHARE = 0.15
_LEVEL_WITHIN, _TABLE_WITHIN = math.radians(10), 0.08
_LEAST_POINTS, _LEAST_SIDE = 30, 0.012
# A disc fills 79% of the square around it.
_ROUND_FILL = 0.87
# What is left of its width once 1% of its area is cut from either side.
_TRIMMED_DISC = 0.934


@dataclass(frozen=True, kw_only=True)
class TabletopConfig(Config):
    """What counts as an object on the table."""

    least_height: float = setting(0.02, "Anything lower is table.", within=(0.005, 0.5))
    largest_side: float = setting(0.35, "Anything larger is no object.", within=(0.02, 2.0))
    furthest: float = setting(1.5, "Depth beyond this is ignored.", within=(0.2, 10.0))


def find_objects(
    camera: Camera, depth: Array, config: TabletopConfig, table_from_camera: Array | None = None
) -> list[SceneObject]:
    """Upright boxes and cylinders, in the camera's frame.

    The table is the largest plane; given `table_from_camera`, the largest near that frame's z = 0.
    """
    points = _cloud(camera, depth, config.furthest)
    camera_from_plane = _fit_table(points, table_from_camera)
    noise = _NOISE_AT_A_METRE * points[:, 2] ** 2
    points = moved(inverse(camera_from_plane), points)
    table = points[np.abs(points[:, 2]) < _ON_PLANE][::10, :2].astype(np.float32)
    outline = cv2.convexHull(table)
    floor = np.maximum(0.6 * config.least_height, 3 * noise)
    raised = (points[:, 2] > floor) & (points[:, 2] < config.largest_side + 0.03)
    solids = _solids(points[raised], outline, config)
    return [
        solid.in_frame(camera_from_plane)
        for solid in solids
        if solid.size[2] >= config.least_height
        and solid.size[:2].min() >= _LEAST_SIDE
        and cv2.pointPolygonTest(outline, solid.centre[:2].tolist(), measureDist=False) > 0
    ]


class Namer:
    """Gives an object one name from picture to picture, from the second time that it is seen."""

    def __init__(self) -> None:
        self._last: list[SceneObject] = []
        self._count = 0

    def __call__(self, found: Sequence[SceneObject]) -> list[SceneObject]:
        """The objects that were there last time too."""
        unclaimed, self._last = self._last, []
        for thing in found:
            name = ""
            if same := [old for old in unclaimed if old.holds(thing.centre)]:
                unclaimed.remove(same[0])
                self._count += not same[0].name
                name = same[0].name or f"object {self._count}"
            self._last.append(replace(thing, name=name))
        return [thing for thing in self._last if thing.name]


@lru_cache(maxsize=2)
def _unit_depth_rays(camera: Camera, height: int, width: int, step: int) -> Array:
    rows, columns = np.mgrid[0:height:step, 0:width:step]
    pixels = (np.stack([columns, rows], axis=-1) + 0.5) * camera.width / width - 0.5
    rays = camera.rays(pixels.reshape(-1, 2))
    return (rays / rays[:, 2:]).reshape(*rows.shape, 3).astype(np.float32)


def _cloud(camera: Camera, depth: Array, furthest: float) -> Array:
    step = max(round(depth.shape[1] / _SAMPLES_ACROSS), 1)
    scale = 1 if depth.dtype.kind == "f" else 0.001
    z = np.nan_to_num(depth[::step, ::step].astype(np.float32) * scale, posinf=0, neginf=0)
    # Stereo smears an edge into points that hang between an object and what is behind it.
    slope = cv2.dilate(z, np.ones((3, 3), np.uint8)) - z
    drop = z - cv2.erode(np.where(z > 0, z, furthest), np.ones((3, 3), np.uint8))
    usable = (z > 0.1) & (z < furthest) & (np.minimum(slope, drop) < 0.015 * z + 0.004)
    return _unit_depth_rays(camera, *depth.shape, step)[usable] * z[usable, None]


def _fit_table(points: Array, table_from_camera: Array | None) -> Array:
    """camera_from_plane by RANSAC and least squares. Its z axis points to the camera's side."""
    if table_from_camera is not None:
        points = points[np.abs(moved(table_from_camera, points)[:, 2]) < _TABLE_WITHIN]
    if len(points) >= _PLANE_SAMPLES:
        rng = np.random.default_rng(0)
        sample = points[rng.integers(len(points), size=_PLANE_SAMPLES)]
        a, b, c = sample[rng.integers(len(sample), size=(3, _PLANE_TRIALS))]
        normals = np.cross(b - a, c - a)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
        near = np.abs(sample @ normals.T - (a * normals).sum(1)) < _ON_PLANE
        near &= np.linalg.norm(normals, axis=1) > 0.5
        if table_from_camera is not None:
            near &= np.abs(normals @ table_from_camera[2, :3]) > math.cos(_LEVEL_WITHIN)
        inliers = sample[near[:, near.sum(0).argmax()]]
        if len(inliers) >= _LEAST_TABLE_SHARE * len(sample):
            for _ in range(2):
                centre = inliers.mean(axis=0)
                normal = np.linalg.svd(inliers - centre, full_matrices=False)[2][2]
                inliers = sample[np.abs((sample - centre) @ normal) < _ON_PLANE]
            return rigid(frame_along(-np.sign(normal @ centre) * normal), centre)
    raise InputError("depth shows no table: aim the camera down at it, and check `table_height`")


def _solids(points: Array, outline: Array, config: TabletopConfig) -> Iterator[SceneObject]:
    """An outsize cluster may be objects that touch a wall or stand on a book: peel those off."""
    for cluster in _clusters(points):
        solid = _solid(cluster)
        if solid.size.max() <= config.largest_side:
            yield solid
        elif (floor := cluster[:, 2].min() + config.least_height) < _HIGHEST_SUPPORT:
            kept = (cluster[:, 2] > floor) & (_depth_inside(outline, cluster) > _WALL_THICKNESS)
            yield from _solids(cluster[kept], outline, config)


def _depth_inside(outline: Array, points: Array) -> Array:
    """How far each point lies within a convex outline, whose corners run anticlockwise."""
    corners = outline.reshape(-1, 2)
    inwards = unit(np.roll(corners, -1, axis=0) - corners) @ [[0, 1], [-1, 0]]
    return np.asarray((points[:, :2] @ inwards.T - (corners * inwards).sum(1)).min(axis=1))


def _clusters(points: Array) -> list[Array]:
    """Points that touch when seen from above."""
    if not len(points):
        return []
    cells = ((points[:, :2] - points[:, :2].min(axis=0)) / _CELL).astype(int)
    taken = np.zeros(cells.max(axis=0) + 1, np.uint8)
    taken[tuple(cells.T)] = 1
    _, labels = cv2.connectedComponents(cv2.dilate(taken, np.ones((2, 2), np.uint8)))
    owners = labels[tuple(cells.T)]
    return [points[owners == k] for k in np.flatnonzero(np.bincount(owners) >= _LEAST_POINTS)]


def _solid(points: Array) -> SceneObject:
    """The upright box or cylinder that stands on the table and holds a cluster."""
    footprint = cv2.convexHull(points[:, :2].astype(np.float32))
    _, sides, degrees = cv2.minAreaRect(footprint)
    rotation = about_z(math.radians(degrees))
    low, high = np.percentile(points @ rotation, [1, 99], axis=0)
    low[2], high[2] = 0, np.percentile(points[:, 2], 95)
    size, shape = high - low, "box"
    if min(sides) > 0.85 * max(sides) and cv2.contourArea(footprint) < _ROUND_FILL * np.prod(sides):
        size[:2], shape = size[:2].mean() / _TRIMMED_DISC, "cylinder"
    pose = rigid(rotation, rotation @ (low + high) / 2)
    return SceneObject(name="", pose=pose, size=size, shape=shape)
