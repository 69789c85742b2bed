"""The headset networks' sizes. Each maps its input to rows (n, frames, 5), the newest last.

A row is the gaze direction, the log of its expected error, and the logit of "the right hand".
"""

from dataclasses import dataclass

KEY_FRAMES = (0, 4, 8, 11, 13, 14)
OBJECTS = 4
TOKEN_WIDTH = 9 * len(KEY_FRAMES)


@dataclass(frozen=True, kw_only=True)
class CompactDesign:
    """The bundled network. docs/networks.md explains each choice."""

    width: int = 48


@dataclass(frozen=True, kw_only=True)
class PaperDesign:
    """HOIGaze as published, one of its ablations, or one of its baselines."""

    network: str = "hoigaze"
    """Or `dgaze`, `fixationnet` or `pose2gaze`."""
    points: int = 20
    """Of each hand; 1 is its centre."""
    frame: str = "world"
    """`world` as it comes; `head`, `hot3d` and `adt` move each window to a standard place."""
    hand: str = "recognised"
    """Whose points the estimator gets; or `both`, or the `true` attended hand's."""
    recogniser_blocks: int = 2
    estimator_blocks: int = 4
    self_attention: bool = True
    cross_attention: bool = True
    head_direction: bool = True
    head_and_wrists: bool = True
    static_hands: bool = False
    objects: bool = True


XRDesign = CompactDesign | PaperDesign


def input_shape(design: XRDesign) -> tuple[int, ...]:
    """Of one window."""
    if isinstance(design, CompactDesign):
        return 3 + OBJECTS, TOKEN_WIDTH
    return KEY_FRAMES[-1] + 1, 2 * design.points + 7, 3
