"""The sizes of each network. A weight file carries its own, so none of this needs torch."""

from dataclasses import dataclass

from gaze_ros.networks.crop import EYE_BAND, FULL_FACE, SMALL_FACE, Crop


@dataclass(frozen=True, kw_only=True)
class PanAPDesign:
    """One size of Pan-AP. docs/networks.md explains each choice."""

    crop: Crop
    mirrored_halves: bool
    """Whether each half of the patch passes alone, the right one mirrored, through one tower."""
    stem_width: int
    stem_kernel: int
    stem_pool: bool
    stage_widths: tuple[int, ...]
    stage_blocks: tuple[int, ...]
    pyramid_width: int
    pyramid_kernel: int
    width: int
    """Channels of the panoptic features and of each attention branch."""
    pool_strides: tuple[int, int]
    final_width: int
    hidden_width: int
    """Of a layer before the outputs; 0 for none."""
    heads: int = 4
    attention: bool = True
    dilation: bool = True


@dataclass(frozen=True, kw_only=True)
class LandmarkDesign:
    """The size of the landmark network."""

    crop: Crop = SMALL_FACE
    stage_widths: tuple[int, ...] = (16, 32, 48, 80)
    hidden_width: int = 160


Design = PanAPDesign | LandmarkDesign

PRESETS: dict[str, Design] = {
    "compact": PanAPDesign(
        crop=EYE_BAND,
        mirrored_halves=True,
        stem_width=16,
        stem_kernel=5,
        stem_pool=False,
        stage_widths=(32, 56, 80),
        stage_blocks=(1, 1, 1),
        pyramid_width=32,
        pyramid_kernel=1,
        width=32,
        pool_strides=(2, 1),
        final_width=64,
        hidden_width=128,
    ),
    "paper": PanAPDesign(
        crop=FULL_FACE,
        mirrored_halves=False,
        stem_width=64,
        stem_kernel=7,
        stem_pool=True,
        stage_widths=(64, 128, 256, 512),
        stage_blocks=(2, 2, 2, 2),
        pyramid_width=256,
        pyramid_kernel=3,
        width=128,
        pool_strides=(2, 2),
        final_width=128,
        hidden_width=0,
    ),
    "landmarks": LandmarkDesign(),
}
