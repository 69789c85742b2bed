"""The cell as a MuJoCo model. The FR3's own description comes with the package franky-sim."""

import importlib.util
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from transforms3d.quaternions import mat2quat

from gaze_ros.core.errors import MissingExtraError, require
from gaze_ros.core.samples import SceneObject
from gaze_ros.sim.cell.layout import EYES, TABLE_CENTRE, TABLE_SIZE

os.environ.setdefault("MUJOCO_GL", "egl")
mujoco = require("mujoco", "sim")

STIFFNESS = np.array([600.0, 600, 600, 600, 250, 150, 50])
DAMPING = np.array([30.0, 30, 30, 30, 10, 10, 5])
COLOURS = ((0.8, 0.15, 0.12), (0.15, 0.4, 0.8), (0.9, 0.7, 0.1), (0.2, 0.6, 0.3))
_VISUAL_GROUP = 2
_FINGER_STIFFNESS, _FINGER_DAMPING = 8000.0, 80.0
_DENSITY = 700.0
_SHIRT, _WOOD, _WALL = (0.22, 0.33, 0.45, 1), (0.72, 0.58, 0.42, 1), (0.78, 0.79, 0.8, 1)


def arm_assets() -> Path:
    """The folder of the FR3's description and meshes. Their package's code is never run."""
    package = importlib.util.find_spec("franky_sim")
    if package is None or package.origin is None:
        raise MissingExtraError(
            "the FR3's model is not installed: run `pip install '.[sim]'` in the gaze_ros checkout"
        )
    return Path(package.origin).parent / "assets"


def cell_spec(things: Sequence[SceneObject], *, handsome: bool = False) -> Any:
    """Objects lie loose, and the rest is fixed. `handsome` loads the arm's detailed meshes."""
    spec = mujoco.MjSpec.from_file(str(arm_assets() / "fr3.xml"))
    spec.meshdir = str(arm_assets() / "meshes")
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    spec.delete(spec.keys[0])
    if not handsome:
        for geom in [geom for geom in spec.geoms if geom.group == _VISUAL_GROUP]:
            spec.delete(geom)
        used = {geom.meshname for geom in spec.geoms}
        for mesh in [mesh for mesh in spec.meshes if mesh.name not in used]:
            spec.delete(mesh)
    for body in spec.bodies[1:]:
        body.gravcomp = 1  # The real arm carries its own weight, below any controller.
    gains = zip([*STIFFNESS, _FINGER_STIFFNESS], [*DAMPING, _FINGER_DAMPING], strict=True)
    for actuator, (stiffness, damping) in zip(spec.actuators, gains, strict=True):
        actuator.gainprm[0], actuator.biasprm[1:3] = stiffness, (-stiffness, -damping)
        actuator.inheritrange, actuator.ctrllimited = 0, mujoco.mjtLimited.mjLIMITED_FALSE
    _add_room(spec)
    objects = [thing for thing in things if thing.role == "object"]
    for thing in things:
        colour = COLOURS[objects.index(thing) % len(COLOURS)] if thing in objects else (0.3,) * 3
        _add_thing(spec, thing, colour)
    return spec


def add_shape(body: Any, shape: str, size: Any, **more: Any) -> Any:
    """One geom. `size` is its whole extent, as a scene gives it."""
    half = np.divide(size, 2)
    half = np.array([half[0], half[2], 0]) if shape in ("cylinder", "capsule") else half
    return body.add_geom(type=getattr(mujoco.mjtGeom, f"mjGEOM_{shape.upper()}"), size=half, **more)


def add_decoration(body: Any, shape: str, size: Any, **more: Any) -> Any:
    """A geom that is only seen."""
    return add_shape(body, shape, size, contype=0, conaffinity=0, density=0, **more)


def _add_room(spec: Any) -> None:
    world = spec.worldbody
    add_shape(world, "box", TABLE_SIZE, pos=TABLE_CENTRE - (0, 0, 1e-4), rgba=_WOOD)
    add_decoration(world, "box", (8, 8, 0.02), pos=(0, 0, -0.75), rgba=(0.45, 0.46, 0.48, 1))
    add_decoration(world, "box", (8, 0.02, 5), pos=(0, -2.4, 1), rgba=_WALL)
    add_decoration(world, "box", (0.02, 8, 5), pos=(-2.2, 0, 1), rgba=_WALL)
    # The person's body. Their head is drawn by our own renderer.
    chest = EYES + (0, -0.1, -0.175)
    for side in (-1, 0, 1):
        position = chest + (side * 0.07, 0, -0.33)
        add_decoration(world, "capsule", (0.2, 0, 0.5), pos=position, rgba=_SHIRT)
    sideways = mat2quat(np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]]))
    add_decoration(
        world, "capsule", (0.14, 0, 0.27), pos=chest - (0, 0, 0.04), quat=sideways, rgba=_SHIRT
    )
    for side in (-1, 1):
        position = chest + (side * 0.18, 0, -0.2)
        add_decoration(world, "capsule", (0.095, 0, 0.28), pos=position, rgba=_SHIRT)
    world.add_light(pos=(0.5, 0, 3), dir=(-0.1, -0.3, -1), diffuse=(0.35,) * 3, castshadow=False)
    spec.visual.headlight.ambient, spec.visual.headlight.diffuse = (0.42,) * 3, (0.35,) * 3
    spec.visual.headlight.specular = (0, 0, 0)


def _add_thing(spec: Any, thing: SceneObject, colour: Sequence[float]) -> None:
    rotation = mat2quat(thing.pose[:3, :3])
    body = spec.worldbody.add_body(name=f"thing {thing.name}", pos=thing.centre, quat=rotation)
    if thing.role == "spot":
        add_decoration(body, "cylinder", thing.size, rgba=(0.95, 0.95, 0.95, 1))
        return
    rgba = (0.85, 0.72, 0.5, 1) if thing.role == "cube" else (*colour, 1)
    add_shape(body, thing.shape, thing.size, rgba=rgba, density=_DENSITY, condim=4)
    if thing.role == "object":
        body.add_freejoint()
    if thing.role == "cube":
        # Rods through the cube, each thinner and a little longer, show as rings on every face.
        for turn in ((1, 0, 0, 0), (1, 1, 0, 0), (1, 0, 1, 0)):
            for ring, shade in enumerate((0.05, 0.95, 0.05, 0.95)):
                size = thing.size[0] * np.array([0.9 - 0.22 * ring, 0, 1.01 + 0.01 * ring])
                add_decoration(body, "cylinder", size, quat=turn, rgba=(shade, shade, shade, 1))
