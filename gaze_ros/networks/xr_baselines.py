"""HOIGaze's baselines on its inputs, and EHTask. Its paper does not say how it adapted them."""

import math

import torch
from torch import Tensor, nn

from gaze_ros.networks.hoigaze import Inputs, as_rows
from gaze_ros.networks.temporal_layers import (
    FRAMES,
    HEAD_WIDTH,
    GraphStack,
    head_branch,
    output_branch,
)
from gaze_ros.networks.xr_designs import PaperDesign

CLUSTERS = 128


def _pooled(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    convolution = nn.Conv1d(inputs, outputs, kernel)
    return nn.Sequential(convolution, nn.BatchNorm1d(outputs), nn.ReLU(), nn.MaxPool1d(2))


def _dense(inputs: int, outputs: int) -> nn.Sequential:
    linear = nn.Linear(inputs, outputs)
    return nn.Sequential(linear, nn.BatchNorm1d(outputs), nn.ReLU(), nn.Dropout(0.5))


class DGaze(nn.Module):
    """Hu et al., 2020, on the head's direction and the nearest objects, without saliency."""

    def __init__(self, design: PaperDesign) -> None:
        super().__init__()
        self.design = design
        self.sequence = nn.Sequential(_pooled(9, 128, 2), nn.Dropout(0.5), nn.Flatten())
        self.regressor = nn.Sequential(
            _dense(128 * 7, 128), _dense(128, 128), nn.Linear(128, 3 * FRAMES)
        )

    def forward(self, packed: Tensor) -> Tensor:
        inputs = Inputs.of(packed, self.design.points)
        sequence = torch.cat([inputs.facing, inputs.objects], dim=2).flatten(2).transpose(1, 2)
        return as_rows(self.regressor(self.sequence(sequence)).unflatten(1, (FRAMES, 3)))


class FixationNet(nn.Module):
    """Hu et al., 2021: the head's direction plus a mix of `centres`, which training clusters."""

    centres: Tensor

    def __init__(self, design: PaperDesign) -> None:
        super().__init__()
        self.design, self.head = design, _pooled(3, 64, 1)
        self.objects = nn.Sequential(_pooled(6, 64, 1), _pooled(64, 32, 1))
        self.scores = nn.Sequential(_dense(64 * 7 + 32 * 3, 128), nn.Linear(128, CLUSTERS))
        self.register_buffer("centres", torch.zeros(CLUSTERS, 3))

    def forward(self, packed: Tensor) -> Tensor:
        inputs = Inputs.of(packed, self.design.points)
        head, objects = inputs.directions, inputs.objects.flatten(2).transpose(1, 2)
        features = torch.cat([self.head(head).flatten(1), self.objects(objects).flatten(1)], dim=1)
        offset = self.scores(features).softmax(-1) @ self.centres
        return as_rows(inputs.facing[:, :, 0] + offset[:, None])


class Pose2Gaze(nn.Module):
    """Hu et al., 2024, on the head and wrists: a graph network over their cosine transforms."""

    cosines: Tensor

    def __init__(self, design: PaperDesign) -> None:
        super().__init__()
        self.design, self.head, self.pose = design, head_branch(), GraphStack(3, 4, channels=16)
        self.gaze = output_branch(self.pose.width + HEAD_WIDTH, 3)
        steps = torch.arange(FRAMES)
        cosines = (math.pi * steps[:, None] * (steps + 0.5) / FRAMES).cos()
        self.register_buffer("cosines", cosines / cosines.norm(dim=1, keepdim=True))

    def forward(self, packed: Tensor) -> Tensor:
        inputs = Inputs.of(packed, self.design.points)
        spectrum = (self.cosines @ inputs.body.flatten(2)).unflatten(2, (3, 3))
        features = (self.pose(spectrum) @ self.cosines).tanh(), self.head(inputs.directions)
        return as_rows(self.gaze(torch.cat(features, dim=1)).tanh().transpose(1, 2))


class EHTask(nn.Module):
    """Hu et al., 2022, with one stream: gaze (n, frames, 3) to the logits of activities."""

    def __init__(self, activities: int) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(_pooled(3, 16, 3), _pooled(16, 16, 3), _pooled(16, 16, 3))
        self.memory = nn.GRU(16, 64, batch_first=True, bidirectional=True)
        self.classifier = nn.Sequential(_dense(128, 64), _dense(64, 64), nn.Linear(64, activities))

    def forward(self, gaze: Tensor) -> Tensor:
        features = self.convolutions(gaze.transpose(1, 2)).transpose(1, 2)
        return self.classifier(self.memory(features)[0][:, -1])
