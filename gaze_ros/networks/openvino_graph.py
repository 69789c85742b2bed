"""Running a graph on the CPU with OpenVINO, in float32 and without telemetry."""

import sys
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from gaze_ros.core.arrays import Array

_CONVERTER = "openvino.tools.ovc"


@cache
def _core() -> Any:
    # `import openvino` also imports its model converter, which reports that to Intel.
    # A None entry makes just that import fail, and openvino carries on without it.
    hidden = sys.modules.setdefault(_CONVERTER, None) is None  # type: ignore[arg-type]
    try:
        import openvino
    finally:
        if hidden:
            del sys.modules[_CONVERTER]
    return openvino.Core()


class OpenVinoGraph:
    """A compiled graph, from a model file or the bytes of an ONNX file."""

    def __init__(
        self, source: Path | bytes, *, threads: int = 1, shape: tuple[int, ...] | None = None
    ) -> None:
        model = _core().read_model(source)
        if shape:
            model.reshape(list(shape))
        settings = {
            # Left alone, some CPUs pick bfloat16, which moves a ray by degrees.
            "INFERENCE_PRECISION_HINT": "f32",
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_CPU_PINNING": False,
        }
        self._request = _core().compile_model(model, "CPU", settings).create_infer_request()

    def __call__(self, inputs: Array | dict[str, Array]) -> Any:
        """The outputs, by position or by name."""
        return self._request.infer(inputs)

    def in_place(self, inputs: Array) -> Array:
        """The same for one input and output of fixed shapes, without most of Python's overhead."""
        given, answer = self._buffers
        given[...] = inputs
        self._request.infer(None, share_outputs=True)
        return answer.copy()

    @cached_property
    def _buffers(self) -> tuple[Array, Array]:
        return self._request.get_input_tensor().data, self._request.get_output_tensor().data
