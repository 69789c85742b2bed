"""Drawing people with OpenGL over EGL, which needs neither a display nor a GPU."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.errors import DeviceError, InputError, require
from gaze_ros.core.geometry import unit
from gaze_ros.sim.person import SIDES, Person, head_mesh
from gaze_ros.sim.portrait import TEXTURE_LEFT_MM, TEXTURE_PX, TEXTURE_SIDE_MM, TEXTURE_TOP_MM
from gaze_ros.sim.pose import Pose

_NEAR, _FAR = 0.1, 20.0


@dataclass(frozen=True)
class Lighting:
    """Two lamps, whose directions point at them in the camera's frame, and the light all round."""

    directions: Array
    strengths: tuple[float, float] = (0.35, 0.15)
    ambient: float = 0.6
    glint_sizes: tuple[float, float] = (0.15, 0.2)
    glint_strengths: tuple[float, float] = (0.6, 0.2)
    glare: float = 0.1
    pupil_radius_mm: float = 1.8

    @classmethod
    def room(cls) -> Lighting:
        """A ceiling lamp and a window."""
        return cls(unit([[0.2, -0.6, -0.8], [-0.7, -0.1, -0.7]]))

    @classmethod
    def random(cls, rng: np.random.Generator) -> Lighting:
        """Anything from a flash to a hard light at the side."""
        directions = unit(rng.normal([0, -0.3, -0.75], [0.55, 0.4, 0.2], (2, 3)))
        direct = rng.uniform(0.1, 0.75)
        share = rng.uniform(0.5, 1)
        sizes = rng.uniform(0.06, 0.3, 2)
        glints = rng.uniform(0, 0.14, 2) / sizes * (rng.random(2) < 0.7)
        return cls(
            directions,
            (direct * share, direct * (1 - share)),
            1.02 - 0.85 * direct,
            tuple(sizes),
            tuple(glints),
            glare=0.7 * rng.random() ** 2,
            pupil_radius_mm=rng.uniform(1.1, 2.9),
        )


class Renderer:
    """Draws people over a background. Use it from the thread that made it."""

    def __init__(self) -> None:
        self._gl = require("moderngl", "sim")
        try:
            self._context = self._gl.create_context(standalone=True, backend="egl")
        except Exception as error:  # moderngl raises the base class
            raise DeviceError(
                f"OpenGL is not available ({error}): run `apt-get install libegl-dev "
                "libgl-dev libegl-mesa0 libgl1-mesa-dri`"
            ) from error
        mesh = head_mesh()
        self._vertices = self._context.buffer(reserve=len(mesh["base"]) * 8 * 4)
        self._texture = self._context.texture((TEXTURE_PX, TEXTURE_PX), 3)
        self._texture.repeat_x = self._texture.repeat_y = False
        corners = mesh["base"][mesh["triangles"]]
        near_eye = [
            (
                (np.hypot((corners[..., 0] - side * 32) / 20, (corners[..., 1] - 2) / 21) < 1)
                & (corners[..., 2] > -20)
            ).any(axis=1)
            for side in SIDES
        ]
        skin, eye = self._program("skin"), self._program("skin", "#define EYE")
        self._skin = self._part(skin, mesh["triangles"][~(near_eye[0] | near_eye[1])])
        self._eyes = [self._part(eye, mesh["triangles"][near]) for near in near_eye]
        across = [-160, *range(-68, 69, 17), 160]
        strip = np.array([[x, y] for x in across for y in (-36, 26)], np.float32)
        self._glasses = self._context.vertex_array(
            self._program("glasses"), [(self._context.buffer(strip), "2f", "in_place")]
        )
        self._frames: dict[tuple[int, int], Any] = {}
        self._loaded: Person | None = None

    def draw(
        self, camera: Camera, poses: Sequence[Pose], lighting: Lighting, background: Picture
    ) -> Picture:
        """The RGB picture. `background` has the camera's size."""
        if camera.distortion:
            raise InputError("the renderer draws no lens distortion: use a camera without it")
        size = (camera.width, camera.height)
        with self._context:
            if size not in self._frames:
                self._frames[size] = self._context.framebuffer(
                    self._context.texture(size, 4), self._context.depth_texture(size)
                )
            frame = self._frames[size]
            frame.use()
            frame.clear(0, 0, 0, 0)
            for pose in sorted(poses, key=lambda pose: -pose.position[2]):
                self._draw_person(camera, pose, lighting)
            rgba = np.frombuffer(frame.read(components=4), np.uint8).reshape(*size[::-1], 4)
        behind = background * (255 - rgba[..., 3:]).astype(np.uint16) // 255
        return np.minimum(rgba[..., :3] + behind, 255).astype(np.uint8)

    def depth(self, camera: Camera) -> Array:
        """Metres along z in the last picture from this camera; infinite on the background."""
        with self._context:
            raw = self._frames[camera.width, camera.height].depth_attachment.read()
        stored = np.frombuffer(raw, np.float32).reshape(camera.height, camera.width)
        return np.where(stored < 1, _NEAR * _FAR / (_FAR - stored * (_FAR - _NEAR)), np.inf)

    def _draw_person(self, camera: Camera, pose: Pose, lighting: Lighting) -> None:
        person = pose.person
        if person is not self._loaded:
            columns = [person.vertices, person.normals, person.texture_points]
            self._vertices.write(np.hstack(columns).astype(np.float32))
            self._texture.write(person.texture)
            self._loaded = person
        self._texture.use()
        head_from_camera = np.linalg.inv(pose.camera_from_head)
        shared = {
            **person.appearance,
            "clip_from_head": (_clip_from_camera(camera) @ pose.camera_from_head).T,
            "camera_position": head_from_camera[:3, 3],
            "light_direction": unit(lighting.directions @ head_from_camera[:3, :3].T),
            "light_strength": lighting.strengths,
            "ambient": lighting.ambient,
            "glint_size": lighting.glint_sizes,
            "glint_strength": lighting.glint_strengths,
            "glare": lighting.glare,
            "pupil_radius": lighting.pupil_radius_mm,
            "texture_frame": (TEXTURE_LEFT_MM, TEXTURE_TOP_MM, TEXTURE_SIDE_MM),
        }
        self._context.enable_only(self._gl.DEPTH_TEST | self._gl.CULL_FACE)
        self._context.front_face = "cw"  # The picture's y axis points down.
        _set_uniforms(self._eyes[0], shared)
        for eye, part in enumerate(self._eyes):
            _set_uniforms(part, _eye_uniforms(pose, eye))
            part.render()
        _set_uniforms(self._skin, shared)
        self._skin.render()
        if person.glasses:
            self._context.enable_only(self._gl.DEPTH_TEST | self._gl.BLEND)
            self._context.blend_func = self._gl.ONE, self._gl.ONE_MINUS_SRC_ALPHA
            _set_uniforms(self._glasses, shared | person.glasses)
            # A depth camera sees through lenses.
            self._context.fbo.depth_mask = False
            self._glasses.render(self._gl.TRIANGLE_STRIP)
            self._context.fbo.depth_mask = True

    def _program(self, name: str, define: str = "") -> Any:
        folder = Path(__file__).with_name("assets")
        header = f"#version 330\n{define}\n{(folder / 'common.glsl').read_text()}"
        sources = (header + (folder / f"{name}.{stage}").read_text() for stage in ("vert", "frag"))
        return self._context.program(*sources)

    def _part(self, program: Any, triangles: Array) -> Any:
        layout = (self._vertices, "3f 3f 2f", "in_position", "in_normal", "in_texture_point")
        return self._context.vertex_array(program, [layout], self._context.buffer(triangles))


def _eye_uniforms(pose: Pose, eye: int) -> dict[str, object]:
    lids, rest = pose.lids[eye], pose.person.portrait.lids[eye]
    return {
        "eyeball": pose.eyeball(eye),
        "optical_axis": pose.optical_axes[eye],
        "corners": (*lids.outer, *lids.inner),
        "upper": lids.upper,
        "lower": lids.lower,
        "rest_corners": (*rest.outer, *rest.inner),
        "rest_upper": rest.upper,
        "rest_lower": rest.lower,
        "lash_lift": 0.1 + 0.08 * (lids.upper[0] - 6),
    }


def _set_uniforms(part: Any, values: Mapping[str, object]) -> None:
    for name, value in values.items():
        if (uniform := part.program.get(name, None)) is not None:
            uniform.write(np.asarray(value, np.float32).tobytes())


def _clip_from_camera(camera: Camera) -> Array:
    """OpenGL's projection, with row 0 of the picture first in memory."""
    width, height = camera.width, camera.height
    return np.array(
        [
            [2 * camera.fx / width, 0, (2 * camera.cx + 1) / width - 1, 0],
            [0, 2 * camera.fy / height, (2 * camera.cy + 1) / height - 1, 0],
            [0, 0, (_FAR + _NEAR) / (_FAR - _NEAR), -2 * _FAR * _NEAR / (_FAR - _NEAR)],
            [0, 0, 1, 0],
        ]
    )
