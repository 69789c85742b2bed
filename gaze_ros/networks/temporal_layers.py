"""HOIGaze's building blocks. Attributes are named as in its authors' checkpoints."""

import torch
from torch import Tensor, nn

FRAMES, HEAD_WIDTH = 15, 32


def _over_time(inputs: int, outputs: int) -> nn.Conv1d:
    return nn.Conv1d(inputs, outputs, 3, padding=1, padding_mode="replicate")


def _normalised(inputs: int, outputs: int) -> list[nn.Module]:
    return [_over_time(inputs, outputs), nn.LayerNorm([outputs, FRAMES]), nn.Tanh()]


def head_branch() -> nn.Sequential:
    """Directions (n, 3, FRAMES) to features (n, HEAD_WIDTH, FRAMES)."""
    hidden = *_normalised(3, HEAD_WIDTH), *_normalised(HEAD_WIDTH, HEAD_WIDTH)
    return nn.Sequential(*hidden, _over_time(HEAD_WIDTH, HEAD_WIDTH), nn.Tanh())


def output_branch(inputs: int, outputs: int) -> nn.Sequential:
    """Features (n, inputs, FRAMES) to (n, outputs, FRAMES)."""
    return nn.Sequential(*_normalised(inputs, 64), _over_time(64, outputs))


class GraphLayer(nn.Module):
    """Mixes (n, channels, nodes, frames) along each of those axes in turn."""

    def __init__(self, inputs: int, outputs: int, nodes: int, frames: int) -> None:
        super().__init__()

        def weights(*shape: int) -> nn.Parameter:
            return nn.Parameter((2 * torch.rand(shape) - 1) / nodes**0.5)

        self.temporal_graph_weights, self.bias = weights(frames, frames), weights(frames)
        self.feature_weights = weights(inputs, outputs)
        self.spatial_graph_weights = weights(nodes, nodes)

    def forward(self, features: Tensor) -> Tensor:
        mixed = (features @ self.temporal_graph_weights).transpose(2, 3)
        mixed = (mixed @ self.spatial_graph_weights.T).transpose(1, 3) @ self.feature_weights
        return mixed.permute(0, 3, 1, 2) + self.bias


class _GraphBlock(nn.Module):
    def __init__(self, channels: int, nodes: int) -> None:
        super().__init__()
        self.gcn = GraphLayer(channels, channels, nodes, 2 * FRAMES)
        self.ln, self.dropout = nn.LayerNorm([channels, nodes, 2 * FRAMES]), nn.Dropout(0.3)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.dropout(self.ln(self.gcn(features)).tanh())


class GraphStack(nn.Module):
    """Points (n, FRAMES, nodes, 3) to features (n, nodes * channels, FRAMES)."""

    def __init__(self, nodes: int, blocks: int, channels: int = 8) -> None:
        super().__init__()
        self.width = nodes * channels
        self.start_gcn = GraphLayer(3, channels, nodes, FRAMES)
        self.residual_gcns = nn.Sequential(*(_GraphBlock(channels, nodes) for _ in range(blocks)))

    def forward(self, points: Tensor) -> Tensor:
        features = self.start_gcn(points.transpose(1, 3))
        features = self.residual_gcns(torch.cat([features, features], dim=3))[..., :FRAMES]
        return features.transpose(1, 2).flatten(1, 2)


class Attention(nn.Module):
    """Equation 1: one head over (n, items, width), after a norm and with a skip connection."""

    def __init__(self, width: int, source_width: int = 0, dropout: float = 0.1) -> None:
        """With a `source_width`, it attends to another sequence."""
        super().__init__()
        self.norm, self.dropout, self._scale = nn.LayerNorm(width), nn.Dropout(dropout), width**-0.5
        if source_width:
            self.mod_norm = nn.LayerNorm(source_width)
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(source_width or width, width, bias=False)
        self.value = nn.Linear(source_width or width, width, bias=False)

    def forward(self, target: Tensor, source: Tensor | None = None) -> Tensor:
        normal = self.norm(target)
        other = normal if source is None else self.mod_norm(source)
        weights = (self.query(normal) @ self.key(other).transpose(1, 2) * self._scale).softmax(-1)
        return target + self.dropout(weights) @ self.value(other)
