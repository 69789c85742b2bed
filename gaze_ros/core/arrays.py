"""Names for the kinds of array that cross module borders."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
"""Numbers. Each use states its shape, unit and frame."""

Picture = NDArray[Any]
"""uint8 pixels: (height, width, 3) in RGB order, or (height, width) if grey."""
