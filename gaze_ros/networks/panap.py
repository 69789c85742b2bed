"""Pan-AP: Bandi and Thomas, "A New Efficient Eye Gaze Tracker for Robotic Applications"."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from gaze_ros.networks.designs import PanAPDesign
from gaze_ros.networks.layers import Residual, convolution, standardised

_BRANCHES = 2
_EYE_POINTS = 5


class PanopticPyramid(nn.Module):
    """A residual network whose top-down levels are summed at a quarter of the input's size."""

    def __init__(self, design: PanAPDesign) -> None:
        super().__init__()
        channels = design.crop.shape[0]
        self.stem = convolution(channels, design.stem_width, design.stem_kernel, stride=2)
        if design.stem_pool:
            self.stem.append(nn.MaxPool2d(3, 2, 1))
        self.stages = nn.ModuleList()
        inputs = design.stem_width
        for width, blocks in zip(design.stage_widths, design.stage_blocks, strict=True):
            stride = 1 if design.stem_pool and not self.stages else 2
            rest = (Residual(width, width) for _ in range(blocks - 1))
            self.stages.append(nn.Sequential(Residual(inputs, width, stride=stride), *rest))
            inputs = width
        self.laterals = nn.ModuleList(
            nn.Conv2d(width, design.pyramid_width, 1) for width in design.stage_widths
        )
        self.levels = nn.ModuleList(
            convolution(design.pyramid_width, design.width, design.pyramid_kernel)
            for _ in design.stage_widths
        )

    def forward(self, pixels: Tensor) -> Tensor:
        features, laterals = self.stem(pixels), []
        for stage, lateral in zip(self.stages, self.laterals, strict=True):
            features = stage(features)
            laterals.append(lateral(features))
        top_down = laterals[-1]
        summed = self.levels[-1](top_down)
        for index in reversed(range(len(laterals) - 1)):
            top_down = laterals[index] + functional.interpolate(top_down, scale_factor=2.0)
            summed = functional.interpolate(summed, scale_factor=2.0, mode="bilinear")
            summed = summed + self.levels[index](top_down)
        return summed


class SelfAttention(nn.Module):
    """Equation 1 over the positions of a feature map, with a skip connection.

    The primary and secondary branch lie side by side in the channels. Grouped convolutions
    keep their weights and heads apart, and run both in one call.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.head_width = _BRANCHES * heads, width // heads
        both = _BRANCHES * width
        self.norm = nn.BatchNorm2d(both)
        self.queries_keys_values = nn.Conv2d(both, 3 * both, 1, groups=_BRANCHES)
        self.merge = nn.Conv2d(both, both, 1, groups=_BRANCHES)

    def forward(self, features: Tensor) -> Tensor:
        channels, height, width = map(int, features.shape[1:])
        projected = self.queries_keys_values(self.norm(features)).permute(0, 2, 3, 1)
        projected = projected.reshape(-1, height * width, self.heads, 3 * self.head_width)
        queries, keys, values = projected.transpose(1, 2).split(self.head_width, dim=-1)
        # Written out: torch's fused kernel trains slower on a CPU with heads this narrow.
        attended = (queries / self.head_width**0.5 @ keys.transpose(2, 3)).softmax(-1) @ values
        attended = attended.transpose(1, 2).reshape(-1, height, width, channels)
        return features + self.merge(attended.permute(0, 3, 1, 2))


class PanAP(nn.Module):
    """Patches (n, c, h, w) from 0 to 255, to rows of 7 in the patch's view.

    A row is gaze yaw and pitch, head yaw and pitch, the log of the expected gaze error, and the
    logits that the left and the right eye are closed.
    """

    mirror_signs: Tensor

    def __init__(self, design: PanAPDesign) -> None:
        super().__init__()
        self.design = design
        towers = 2 if design.mirrored_halves else 1
        width, both = design.width, _BRANCHES * design.width
        rows, columns = design.crop.height // 8, design.crop.width // towers // 8
        self.pyramid = PanopticPyramid(design)
        self.smooth_and_pool = convolution(width, width, stride=2, relu=False)
        self.positions = nn.Parameter(0.1 * torch.randn(1, both, rows, columns))
        self.branches = nn.Sequential()
        for stride in (*design.pool_strides, None):
            if design.attention:
                self.branches.append(SelfAttention(width, design.heads))
            if stride:
                self.branches.append(convolution(both, both, stride=stride, groups=_BRANCHES))
        self.dilated = Residual(width, design.final_width, stride=2, dilation=1 + design.dilation)
        shrink = 2 * math.prod(design.pool_strides)
        count = towers * design.final_width * math.ceil(rows / shrink) * math.ceil(columns / shrink)
        hidden = [nn.Linear(count, design.hidden_width), nn.SiLU()] if design.hidden_width else []
        outputs = nn.Linear(design.hidden_width or count, 7)
        outputs.weight.data *= 0.1
        self.regressor = nn.Sequential(*hidden, outputs)
        self.eye_heatmaps = nn.Conv2d(width, 2 * _EYE_POINTS // towers, 1)
        self.register_buffer("mirror_signs", torch.tensor([-1.0, 1, -1, 1, 1]), persistent=False)

    def forward(self, patches: Tensor) -> Tensor:
        return self._regress(self._panoptic(patches))

    def with_eye_points(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        """The rows, and for training only the patch pixels (n, 10, 2) of points on the eyes.

        They are outer corner, inner corner, pupil, upper lid and lower lid, left eye first.
        """
        panoptic = self._panoptic(patches)
        heat = self.eye_heatmaps(panoptic).float()
        share = heat.flatten(2).softmax(-1).reshape(heat.shape)
        x, y = (
            (share.sum(axis) * (4 * torch.arange(heat.shape[5 - axis], device=heat.device))).sum(-1)
            for axis in (2, 3)
        )
        if self.design.mirrored_halves:
            (left_x, right_x), y = x.chunk(2), torch.cat(y.chunk(2), dim=1)
            x = torch.cat([left_x, self.design.crop.width - 1 - right_x], dim=1)
        return self._regress(panoptic), torch.stack([x, y], dim=-1)

    def _panoptic(self, patches: Tensor) -> Tensor:
        if self.design.mirrored_halves:
            left, right = patches.split(self.design.crop.width // 2, dim=3)
            patches = torch.cat([left, right.flip(3)])
        return self.pyramid(standardised(patches))

    def _regress(self, panoptic: Tensor) -> Tensor:
        smoothed = self.smooth_and_pool(panoptic)
        primary = smoothed * smoothed.sigmoid()
        attended = self.branches(torch.cat([primary, smoothed - primary], dim=1) + self.positions)
        primary, secondary = attended.split(self.design.width, dim=1)
        # The secondary branch attends to the background, so its inverse marks the face.
        features = self.dilated(primary * (1 - secondary.sigmoid())).flatten(1)
        if not self.design.mirrored_halves:
            return self.regressor(features)
        # Swapping the halves is the mirrored patch. Averaging both makes the network symmetric.
        pair = features.reshape(2, -1, int(features.shape[1]))
        both = self.regressor(torch.cat([pair, pair.flip(0)], dim=2))
        shared = (both[0, :, :5] + both[1, :, :5] * self.mirror_signs) / 2
        return torch.cat([shared, (both[0, :, 5:] + both[1, :, 5:].flip(1)) / 2], dim=1)
