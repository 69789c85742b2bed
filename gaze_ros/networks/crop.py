"""How a face is framed for a network. A weight file carries the crop that it was trained on."""

from dataclasses import dataclass

from gaze_ros.core.arrays import Array, Picture


@dataclass(frozen=True)
class Crop:
    """A patch with level eyes, whose midpoint lies on the centre column.

    `span_px` is the distance between the eye centres in the patch. With `whole_face` it is that
    or the distance from eyes to mouth, whichever is longer, so a turned head is not enlarged.
    """

    width: int
    height: int
    eye_row: float
    span_px: float
    whole_face: bool
    colour: bool

    @property
    def centre(self) -> tuple[float, float]:
        """The pixel of the point between the eyes."""
        return (self.width - 1) / 2, self.eye_row

    @property
    def shape(self) -> tuple[int, int, int]:
        """(channels, height, width) of a network's input."""
        return 3 if self.colour else 1, self.height, self.width

    def planes(self, patch: Picture) -> Array:
        """A patch in that shape."""
        return patch.transpose(2, 0, 1) if self.colour else patch[None]


EYE_BAND = Crop(width=128, height=64, eye_row=29.5, span_px=72, whole_face=False, colour=False)
FULL_FACE = Crop(width=224, height=224, eye_row=88, span_px=88, whole_face=True, colour=True)
SMALL_FACE = Crop(width=64, height=64, eye_row=22, span_px=25, whole_face=True, colour=False)
