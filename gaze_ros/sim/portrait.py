"""A front view that gives a rendered head its skin, brows, lids and the place of its eyeballs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.sim.lids import Lids

TEXTURE_PX = 320
TEXTURE_LEFT_MM, TEXTURE_TOP_MM, TEXTURE_SIDE_MM = -90.0, 62.0, 180.0
_PX_PER_MM = TEXTURE_PX / TEXTURE_SIDE_MM
# MediaPipe marks the middle of the visible iris, whose top is under the lid.
IRIS_RISE_MM = 1.05


def _texel(points: Array) -> Array:
    return (points - [TEXTURE_LEFT_MM, TEXTURE_TOP_MM]) * [_PX_PER_MM, -_PX_PER_MM] - 0.5


@dataclass(frozen=True)
class Portrait:
    """A face that looks into the lens, in head millimetres. Pairs are (left, right) as seen."""

    texture: Picture
    lids: tuple[Lids, Lids]
    irises: Array
    nose: Array
    mouth: Array

    @classmethod
    def from_photograph(cls, rgb: Picture, points: Mapping[str, Array]) -> Portrait:
        """From a near-frontal photograph with eye contact, and its labelled points in pixels."""
        left, right = ((points[f"{s}_out"] + points[f"{s}_in"]) / 2 for s in "lr")
        across = (right - left) / 63
        picture_from_head = np.column_stack([across, [across[1], -across[0]]])
        middle, head_from_picture = (left + right) / 2, np.linalg.inv(picture_from_head)

        def head(*names: str) -> Array:
            return (np.array([points[name] for name in names]) - middle) @ head_from_picture.T

        def lids(side: str) -> Lids:
            outer, inner = head(f"{side}_out", f"{side}_in")
            upper, lower = (
                head(*(f"{side}_{lid}{k}" for k in "123")) for lid in ("upper", "lower")
            )
            return Lids.through(outer, inner, upper, lower)

        anchors = np.array([[0.0, 0.0], [63, 0], [0, 63]])
        warp = cv2.getAffineTransform(
            (anchors @ picture_from_head.T + middle).astype(np.float32),
            _texel(anchors).astype(np.float32),
        )
        size = (TEXTURE_PX, TEXTURE_PX)
        texture = cv2.warpAffine(
            rgb, warp, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        irises = head("l_iris", "r_iris")
        # What both irises share sideways is the turn of the head in the photograph, not anatomy.
        irises[:, 0] -= irises[:, 0].mean()
        irises[:, 1] = irises[:, 1].mean() + IRIS_RISE_MM
        return cls(
            texture, (lids("l"), lids("r")), irises, head("nose")[0], head("mouth_l", "mouth_r")
        )

    @classmethod
    def painted(cls, rng: np.random.Generator) -> Portrait:
        """An invented face, for when there are no photographs."""
        tone = np.array([95, 62, 46]) + rng.random() * np.array([135, 125, 115])
        canvas = np.ones((TEXTURE_PX, TEXTURE_PX, 3), np.float32) * tone.astype(np.float32)

        def stroke(points: Array, shade: Array | float, width_mm: float, blur_mm: float) -> None:
            mask = np.zeros(canvas.shape[:2], np.uint8)
            line = np.round(_texel(points) * 16).astype(np.int32)
            thickness = max(1, round(width_mm * _PX_PER_MM))
            cv2.polylines(mask, [line], False, 255, thickness, cv2.LINE_AA, 4)
            alpha = cv2.GaussianBlur(mask, (0, 0), blur_mm * _PX_PER_MM)[..., None] / 255
            canvas[:] *= 1 - alpha * (1 - shade)

        # The means of the photographs that `from_photograph` has measured.
        half, slant = rng.normal(14.1, 0.6), rng.normal(1.3, 0.5)
        upper = np.array([rng.normal(6.5, 0.6), -0.55, 1.6])
        lower = np.array([rng.normal(-3.0, 0.5), 2.2, -0.65])
        left, right = (
            Lids(
                np.array([side * (31.5 + half), slant]),
                np.array([side * (31.5 - half), -slant]),
                upper,
                lower,
            )
            for side in (-1, 1)
        )
        along = np.linspace(0, 1, 12)
        brow, brow_shade, crease = rng.uniform(15, 20), rng.uniform(0.2, 0.6), rng.uniform(2, 4)
        for side, eye in ((-1, left), (1, right)):
            top = eye.points(upper, along)
            stroke(top + np.array([0, 2]), 0.78, 12, 4)
            stroke(top, 0.35, 1.8, 0.5)
            stroke(top + np.array([0, crease]), 0.65, 0.9, 0.6)
            stroke(eye.points(lower, along), 0.7, 1.4, 0.6)
            arch = np.column_stack([side * (53 - 41 * along), brow + 4 * np.sin(3 * along**0.8)])
            stroke(arch, brow_shade, 4.5, 1.2)
            stroke(np.array([[side * 6, -44], [side * 11, -43]]), 0.35, 3.5, 1.2)
        mouth = np.array([[-26.0, -68], [26, -68]])
        stroke(mouth * [0.7, 1], np.array([0.88, 0.66, 0.68]), 13, 1.6)
        stroke(mouth, 0.4, 1.2, 0.6)
        for cells in (20, 55):  # Blotches and freckles tell one painted face from another.
            marks = rng.standard_normal((cells, cells), np.float32)
            canvas *= (
                1
                + 0.025
                * cv2.resize(marks, canvas.shape[:2], interpolation=cv2.INTER_CUBIC)[..., None]
            )
        irises = np.array([[x, 1.15 + 0.5 * upper[0] + 0.43 * lower[0]] for x in (-33.0, 33.0)])
        return cls(
            np.minimum(canvas, 255).astype(np.uint8),
            (left, right),
            irises,
            np.array([0, -38.0]),
            mouth,
        )

    def colour_at(self, points: Array) -> Array:
        """The median colour, from 0 to 1, at some points (n, 2)."""
        columns, rows = np.round(_texel(points)).astype(int).T
        return np.median(self.texture[rows, columns], axis=0) / 255
