"""One rendered person: the shape of the head, the eyeballs and the colours."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.geometry import unit
from gaze_ros.sim.lids import IRIS_REACH_MM, Lids
from gaze_ros.sim.portrait import Portrait

SIDES = (-1, 1)
"""The sign of x for the left and the right eye, as seen."""

_MESH_NOSE_Y, _MESH_MOUTH_Y = -38.0, -68.5
_NECK_AXIS_MM = np.array([0.0, -78.0])


@cache
def head_mesh() -> dict[str, Array]:
    """`base` vertices, `triangles`, and the offsets of `kinds` of head and of `features`."""
    with np.load(Path(__file__).with_name("assets") / "head.npz") as stored:
        return {
            name: array.astype(np.int32 if name == "triangles" else np.float32)
            for name, array in stored.items()
        }


@dataclass(frozen=True)
class Person:
    """Everything about a person that stays the same from picture to picture."""

    portrait: Portrait
    texture: Picture
    vertices: Array
    normals: Array
    texture_points: Array
    metres_per_mm: float
    eyeballs: Array
    socket: Array
    """The height of the socket's floor, and how it curves up to the brow and to the cheek."""
    lids: tuple[Lids, Lids]
    """Looking straight ahead."""
    kappa: Array
    """How far each optical axis lies (outwards, down) from the line of sight."""
    turn_gain: float
    """Behind lenses for short sight, an eye turns less than its line of sight."""
    lid_gains: Array
    nose_and_mouth: Array
    glasses: dict[str, object] | None
    appearance: dict[str, object]
    """Uniforms of the skin shader."""

    @classmethod
    def random(
        cls,
        rng: np.random.Generator,
        portrait: Portrait | None = None,
        eyes_of: Portrait | None = None,
    ) -> Person:
        """Draw a person, who wears `portrait` or else a painted face.

        `eyes_of` lends the shape of the eyes. Without it the skin is unstretched exactly when the
        gaze is level, and a network learns to read that instead of the eyes.
        """
        portrait = portrait or Portrait.painted(rng)
        eyes_of = eyes_of or portrait
        left, right = (
            replace(own, upper=lent.upper, lower=lent.lower)
            for own, lent in zip(portrait.lids, eyes_of.lids, strict=True)
        )
        lids = left, right
        mesh = head_mesh()
        kinds = rng.dirichlet(np.full(len(mesh["kinds"]), 0.25))
        features = rng.normal(0, 0.35, len(mesh["features"]))
        vertices = mesh["base"] + np.tensordot(kinds.astype(np.float32), mesh["kinds"], 1)
        vertices += np.tensordot(features.astype(np.float32), mesh["features"], 1)
        kappa = np.radians([rng.normal(3.5, 1.2), rng.normal(0.5, 0.5)])
        # The portrait looks into the lens, so its irises say where the eyeballs lie.
        centres = eyes_of.irises - IRIS_REACH_MM * np.sin(kappa) * [[-1, -1], [1, -1]]
        eyeballs = np.column_stack([centres, np.full(2, rng.normal(2.8, 1.8))])
        socket = np.array([rng.normal(4.6, 1.0), rng.uniform(0.05, 0.095), rng.uniform(0.05, 0.08)])
        for side, centre in zip(SIDES, eyeballs, strict=True):
            offset = vertices - centre
            reach = np.hypot(offset[:, 0] / 16, offset[:, 1] / 9)
            blend = np.clip((1.9 - reach) / 0.9, 0, 1) * (offset[:, 2] > -18)
            blend = blend**2 * (3 - 2 * blend) * np.clip((np.abs(vertices[:, 0]) - 8) / 8, 0, 1)
            lid = centre[2] + lid_height(offset[:, :2], side, socket)
            vertices[:, 2] += blend * (lid - vertices[:, 2])
        texture_points, nose_and_mouth = _fit_portrait(portrait, vertices)
        glasses = _glasses(rng, vertices) if rng.random() < 0.33 else None
        return cls(
            portrait=portrait,
            texture=_with_pores(portrait.texture, rng),
            vertices=vertices,
            normals=_normals(vertices, mesh["triangles"]),
            texture_points=texture_points,
            metres_per_mm=rng.normal(1, 0.05) / 1000,
            eyeballs=eyeballs,
            socket=socket,
            lids=lids,
            kappa=kappa,
            turn_gain=rng.uniform(0.88, 1.01) if glasses else 1.0,
            lid_gains=rng.normal([0.88, 0.36], [0.1, 0.09]),
            nose_and_mouth=nose_and_mouth,
            glasses=glasses,
            appearance=_appearance(rng, portrait),
        )

    def on_lid(self, eye: int, points: Array) -> Array:
        """Lift points (n, 2) of the front view onto the skin around one eye."""
        centre = self.eyeballs[eye]
        height = lid_height(points - centre[:2], SIDES[eye], self.socket)
        return np.column_stack([points, centre[2] + height])

    def without_shoulders(self) -> Person:
        """A head on a long neck, for a scene that has a body of its own."""
        vertices = self.vertices.copy()
        aside = vertices[:, ::2] - _NECK_AXIS_MM
        limit = np.interp(vertices[:, 1], (-135, -112, -60), (52, 56, 130))
        # The chin juts out at the neck's height, so only what is behind or below it is drawn in.
        neck = (vertices[:, 1] < -60) & ((vertices[:, 2] < -35) | (vertices[:, 1] < -140))
        shrink = np.minimum(limit / (np.hypot(*aside.T) + 1e-6), 1)
        vertices[neck, ::2] = (_NECK_AXIS_MM + aside * shrink[:, None])[neck]
        return replace(
            self, vertices=vertices, normals=_normals(vertices, head_mesh()["triangles"])
        )

    def optical_axis(self, eye: int, sight: Array) -> Array:
        """Where the eyeball points when its line of sight is `sight`, in head axes."""
        yaw = self.turn_gain * math.atan2(sight[0], sight[2]) + SIDES[eye] * self.kappa[0]
        pitch = self.turn_gain * math.asin(sight[1]) - self.kappa[1]
        return np.array(
            [math.cos(pitch) * math.sin(yaw), math.sin(pitch), math.cos(pitch) * math.cos(yaw)]
        )


def lid_height(offset: Array, side: int, socket: Array) -> Array:
    """The skin's height above an eyeball's centre: a shell that sinks into the socket's floor."""
    outwards, up = side * offset[:, 0], offset[:, 1]
    shell = 13.7 * np.sqrt(np.maximum(1 - (outwards / 13.6) ** 2 - (up / 14.5) ** 2, 0))
    floor = socket[0] - 0.24 * outwards + np.where(up > 0, *socket[1:]) * np.minimum(up**2, 170)
    return np.logaddexp(shell, floor)


def _fit_portrait(portrait: Portrait, vertices: Array) -> tuple[Array, Array]:
    """Stretch the face, in place, until its nose and mouth are at the portrait's heights.

    Returns each vertex's point in the portrait, and the mouth's corners and the nose on the mesh.
    """
    x, y, z = vertices.T
    tip = vertices[np.argmax(np.where(np.abs(y - _MESH_NOSE_Y) < 16, z, -np.inf))]
    mouth = portrait.mouth.mean(axis=0)
    base = head_mesh()["base"]
    lips = (np.abs(base[:, 1] - _MESH_MOUTH_Y) < 2) & (base[:, 2] > 20)
    mouth_y = y[lips].mean()
    rows = [-250, mouth_y, tip[1] - 2, -14, 200]
    portrait_y = np.interp(y, rows, [-250, mouth[1], portrait.nose[1], -14, 200])
    shift = np.interp(y, rows, [mouth[0], mouth[0], portrait.nose[0], portrait.nose[0] / 2, 0])
    shift *= np.clip((z - 14) / (tip[2] - 14), 0, 1)
    front = vertices[z > 5]
    corners = np.column_stack([portrait.mouth[:, 0] - mouth[0], np.full(2, mouth_y)])
    nearest = np.linalg.norm(front[:, None, :2] - corners, axis=2).argsort(axis=0)[:12]
    points = np.vstack([np.column_stack([corners, front[nearest, 2].max(axis=0)]), tip - [0, 2, 0]])
    points[:, 1] = mouth[1], mouth[1], portrait.nose[1]
    vertices[:, 1] += (portrait_y - y) * np.clip((z + 60) / 60, 0, 1)
    return np.column_stack([x + shift, vertices[:, 1]]), points


def _normals(vertices: Array, triangles: Array) -> Array:
    a, b, c = vertices[triangles.T]
    faces = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    sums = [np.bincount(triangles.ravel(), axis, len(vertices)) for axis in faces.T]
    return unit(np.column_stack(sums) + 1e-9)


def _with_pores(texture: Picture, rng: np.random.Generator) -> Picture:
    """Sharpen and roughen, so that skin is not always softer than the eyes drawn into it."""
    amount = rng.uniform(0, 1.0)
    soft = cv2.GaussianBlur(texture, (0, 0), 2.0)
    sharp = cv2.addWeighted(texture, 1 + amount, soft, -amount, 0)
    grain = 1 + rng.uniform(0, 0.04) * rng.standard_normal((*texture.shape[:2], 1), np.float32)
    return np.minimum(sharp * grain, 255).astype(np.uint8)


def _appearance(rng: np.random.Generator, portrait: Portrait) -> dict[str, object]:
    cheeks = np.array([[x, y] for x in (-36, -28, 28, 36) for y in (-16, -24)] + [[0, 14]])
    skin = portrait.colour_at(cheeks)
    white = skin.mean() * rng.uniform(0.55, 1.1)
    white += rng.uniform(0, 0.5) * (rng.uniform(0.45, 0.85) - white)
    if rng.random() < 0.62:
        iris = np.array([1.3, 0.9, 0.7]) * rng.uniform(0.08, 0.4)
    else:
        iris = rng.uniform([0.75, 0.95, 0.8], [1.0, 1.05, 1.25]) * rng.uniform(0.3, 0.65)
    return {
        "skin_colour": skin,
        "hair_colour": np.array([1, 0.8, 0.62]) * (0.05 + 0.6 * rng.random() ** 3),
        "hairline": rng.uniform(48, 85),
        "sclera_colour": white * np.array([1.04, 0.98, rng.uniform(0.88, 1.0)]),
        "iris_colour": iris * white,
        "iris_radius": np.clip(rng.normal(5.85, 0.35), 5, 6.8),
        "lash_length": rng.uniform(2, 6.5),
        "lash_density": rng.uniform(0.2, 1.0),
        "lid_shadow": rng.uniform(0.2, 0.8),
        "skin_reach": rng.uniform(3, 13),
        "limbus_blur": rng.uniform(0.2, 0.7),
        "shine": rng.uniform(0, 0.22),
        "noise_seed": rng.uniform(0, 50),
    }


def _glasses(rng: np.random.Generator, vertices: Array) -> dict[str, object]:
    bridge = vertices[(np.abs(vertices[:, 0]) < 4) & (np.abs(vertices[:, 1]) < 5), 2].max()
    wire = rng.random() < 0.55
    return {
        "lens_depth": max(bridge + 1.5, 22) + rng.uniform(0, 6),
        "lens_centre": (rng.uniform(32, 36), rng.uniform(-7, 2)),
        "lens_half_size": (rng.uniform(23, 27), rng.uniform(13, 21)),
        "lens_squareness": rng.uniform(2.1, 4.5),
        "rim_width": rng.uniform(0.3, 0.9) if wire else rng.uniform(1.1, 2.6),
        "rim_colour": np.full(3, rng.uniform(0.05, 0.8) if wire else rng.uniform(0.02, 0.25)),
        "lower_rim": 1.0 if rng.random() < 0.7 else 0.3,
        "tint": 0.35 * rng.random() ** 3,
    }
