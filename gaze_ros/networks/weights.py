"""Weight files: safetensors that also hold the design, the crop and the exported CPU graph."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from gaze_ros.core.arrays import Array
from gaze_ros.core.error_statistics import PersonErrors
from gaze_ros.core.errors import InputError
from gaze_ros.core.files import replacing
from gaze_ros.networks.crop import Crop
from gaze_ros.networks.designs import PRESETS, Design, LandmarkDesign, PanAPDesign
from gaze_ros.networks.xr_designs import CompactDesign, PaperDesign, XRDesign

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parents[1] / "models"
_GRAPH = "onnx_graph"
_DESIGNS: dict[str, Any] = {
    "pan-ap": PanAPDesign,
    "landmarks": LandmarkDesign,
    "compact headset": CompactDesign,
    "hoigaze": PaperDesign,
}
HEADSET_MODEL = "hoigaze"
Kind = TypeVar("Kind", bound=Design | XRDesign)


@dataclass(frozen=True)
class Cone:
    """Turns a network's expected error e into sigma = hypot(floor, scale * e)."""

    scale: float = 1.2
    floor: float = 0.0

    def sigma(self, expected_error: Any) -> Any:
        """The half-angle that holds the true gaze 68% of the time, for a number or an array."""
        return (self.floor**2 + (self.scale * expected_error) ** 2) ** 0.5


@dataclass(frozen=True)
class Weights(Generic[Kind]):
    """A trained network."""

    design: Kind
    tensors: dict[str, Array]
    graph: bytes
    """The same network as ONNX."""
    cone: Cone = Cone()
    training: dict[str, Any] = field(default_factory=dict)
    errors: dict[float, list[PersonErrors]] = field(default_factory=dict)
    """Real people's, by their distance from the camera."""

    @cached_property
    def fingerprint(self) -> str:
        """Names these weights, for what is valid only with them."""
        digest = hashlib.sha256()
        for name in sorted(self.tensors):
            digest.update(self.tensors[name].tobytes())
        return digest.hexdigest()[:16]

    def save(self, path: Path) -> None:
        """Write one file."""
        description = {
            "version": FORMAT_VERSION,
            "network": next(n for n, kind in _DESIGNS.items() if isinstance(self.design, kind)),
            "design": asdict(self.design),
            "cone": asdict(self.cone),
            "training": self.training,
            "errors": {at: [p.as_json() for p in people] for at, people in self.errors.items()},
        }
        tensors = {**self.tensors, _GRAPH: np.frombuffer(self.graph, np.uint8)}
        with replacing(path) as scratch:
            scratch.write_bytes(save(tensors, {"gaze_ros": json.dumps(description)}))

    @classmethod
    def load(cls, model: str | Path, kind: Any = Design) -> Weights[Any]:
        """Read a preset's bundled weights, or a file. `kind` is the design that it must have."""
        path = _locate(str(model))
        try:
            with safe_open(path, "numpy") as file:
                description = json.loads(file.metadata()["gaze_ros"])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if description["version"] > FORMAT_VERSION:
                raise InputError(f"{path} comes from a newer gaze_ros: upgrade to read it")
            sizes: dict[str, Any] = {
                name: tuple(value) if isinstance(value, list) else value
                for name, value in description["design"].items()
            }
            if "crop" in sizes:
                sizes["crop"] = Crop(**sizes["crop"])
            design = _DESIGNS[description["network"]](**sizes)
            graph, cone = tensors.pop(_GRAPH).tobytes(), Cone(**description["cone"])
            errors = {
                float(at): [PersonErrors.from_json(person) for person in people]
                for at, people in description.get("errors", {}).items()
            }
        except (SafetensorError, OSError, KeyError, TypeError, json.JSONDecodeError) as error:
            raise InputError(
                f"{path} is not a whole gaze_ros weight file ({error}): use one from "
                "`gaze-ros train`"
            ) from error
        if not isinstance(design, kind):
            raise InputError(f"{path} holds a {description['network']} network: name another file")
        return cls(design, tensors, graph, cone, description["training"], errors)


def _locate(model: str) -> Path:
    bundled = model in (*PRESETS, HEADSET_MODEL)
    path = BUNDLED / f"{model}.safetensors" if bundled else Path(model).expanduser()
    if path.is_file():
        return path
    if model in PRESETS:
        raise InputError(
            f"the preset `{model}` has no trained weights: run `gaze-ros train DATA --preset "
            f"{model} --output FILE`, and give that file as the model"
        )
    raise InputError(f"the model {model} does not exist: give a weight file, or a bundled name")
