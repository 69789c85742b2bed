"""Pictures of the cell: MuJoCo draws the room, and our own renderer the person's head."""

from dataclasses import replace
from typing import Any

import numpy as np

from gaze_ros.core.arrays import Array, Picture
from gaze_ros.core.camera import Camera
from gaze_ros.core.transforms import inverse
from gaze_ros.sim.actor import Posture
from gaze_ros.sim.cell.model import mujoco
from gaze_ros.sim.person import Person
from gaze_ros.sim.renderer import Lighting, Renderer

_HEAD_RADIUS = 0.22
_NEAR, _FAR = 0.05, 20.0
_AT_REST = 1e-4
_VISUAL_GROUP, _COLLISION_GROUP = 2, 3
_GL_FROM_OPTICAL = np.diag([1.0, -1.0, -1.0])


def prepare_for_views(spec: Any, largest: tuple[int, int] = (1280, 720)) -> None:
    """Before the model is compiled. `largest` is the size of the largest picture."""
    spec.worldbody.add_camera(name="view")
    spec.visual.global_.offwidth, spec.visual.global_.offheight = largest
    spec.visual.quality.offsamples, spec.visual.quality.shadowsize = 0, 0
    spec.visual.quality.numslices, spec.visual.quality.numstacks = 24, 12
    for geom in spec.geoms:
        if geom.group == _COLLISION_GROUP:
            geom.rgba = (0.92, 0.92, 0.92, 1)


class Views:
    """Draws one model, from any camera. Use it from the thread that made it."""

    def __init__(self, model: Any, person: Person | None = None) -> None:
        self._model, self._data, self._person = model, mujoco.MjData(model), person
        self._heads = Renderer()
        self._gl = mujoco.GLContext(1280, 720)
        self._gl.make_current()
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        self._scene, self._options = mujoco.MjvScene(model, 1000), mujoco.MjvOption()
        self._view = mujoco.MjvCamera()
        self._view.type, self._view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        self._drawn: dict[object, tuple[Array, Picture, Array]] = {}

    def close(self) -> None:
        """Release OpenGL."""
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def room(
        self, positions: Array, camera: Camera, base_from_camera: Array, *, handsome: bool = False
    ) -> tuple[Picture, Array]:
        """RGB and metres of depth, with MuJoCo's joints at `positions`.

        A room at rest is drawn once for each camera, which leaves a slow machine time for faces.
        """
        key = camera, base_from_camera.tobytes(), handsome
        if key not in self._drawn or np.abs(self._drawn[key][0] - positions).max() > _AT_REST:
            picture = self._draw(positions, camera, base_from_camera, handsome)
            self._drawn[key] = positions.copy(), *picture
        _, rgb, metres = self._drawn[key]
        return rgb.copy(), metres.copy()

    def _draw(
        self, positions: Array, camera: Camera, base_from_camera: Array, handsome: bool
    ) -> tuple[Picture, Array]:
        model, data = self._model, self._data
        data.qpos[:] = positions
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        data.cam_xpos[0] = base_from_camera[:3, 3]
        data.cam_xmat[0] = (base_from_camera[:3, :3] @ _GL_FROM_OPTICAL).ravel()
        self._options.geomgroup[[_VISUAL_GROUP, _COLLISION_GROUP]] = handsome, not handsome
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            model, data, self._options, None, self._view, everything, self._scene
        )
        for eye in self._scene.camera:
            eye.frustum_near, eye.frustum_far = _NEAR, _FAR
            eye.frustum_top = _NEAR * (camera.cy + 0.5) / camera.fy
            eye.frustum_bottom = eye.frustum_top - _NEAR * camera.height / camera.fy
            eye.frustum_center = _NEAR * ((camera.width - 1) / 2 - camera.cx) / camera.fx
            eye.frustum_width = _NEAR * camera.width / 2 / camera.fx
        self._gl.make_current()
        window = mujoco.MjrRect(0, 0, camera.width, camera.height)
        mujoco.mjr_render(window, self._scene, self._context)
        rgb = np.empty((camera.height, camera.width, 3), np.uint8)
        stored = np.empty(rgb.shape[:2], np.float32)
        mujoco.mjr_readPixels(rgb, stored, window, self._context)
        return rgb[::-1], _NEAR * _FAR / (_NEAR + stored[::-1] * (_FAR - _NEAR))

    def add_head(
        self, rgb: Picture, metres: Array, posture: Posture, camera: Camera, base_from_camera: Array
    ) -> None:
        """Draw the person into a picture of the room, in place."""
        assert self._person
        pose = posture.pose(self._person, inverse(base_from_camera))
        # A size that seldom changes, as the renderer keeps a buffer for each.
        side = 64 * round(2 * _HEAD_RADIUS * camera.fx / pose.position[2] / 64)
        width, height = min(side, camera.width), min(side, camera.height)
        corner = camera.project([pose.position])[0] - (width / 2, height / 2)
        left, top = np.clip(corner, 0, (camera.width - width, camera.height - height)).astype(int)
        part = replace(camera, cx=camera.cx - left, cy=camera.cy - top, width=width, height=height)
        region = np.s_[top : top + height, left : left + width]
        drawn = self._heads.draw(part, [pose], Lighting.room(), rgb[region])
        depth = self._heads.depth(part)
        shown = (depth < metres[region]) | (np.isinf(depth) & (metres[region] > pose.position[2]))
        np.copyto(rgb[region], drawn, where=shown[..., None])
        np.minimum(metres[region], depth, out=metres[region])
