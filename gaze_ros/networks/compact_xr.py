"""The bundled headset network: it weighs the things that the wearer may be looking at."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gaze_ros.networks.temporal_layers import Attention
from gaze_ros.networks.xr_designs import KEY_FRAMES, OBJECTS, TOKEN_WIDTH, CompactDesign

_NEWEST = TOKEN_WIDTH - TOKEN_WIDTH // len(KEY_FRAMES)
_ABSENT = 30.0


class CompactXR(nn.Module):
    """Each token proposes a direction near its own. The gaze is their mean, weighted by scores."""

    own_axis: Tensor
    is_head: Tensor

    def __init__(self, design: CompactDesign) -> None:
        super().__init__()
        self.design, width = design, design.width
        self.context = nn.Linear(3 * TOKEN_WIDTH, width)
        self.embed = nn.Linear(TOKEN_WIDTH, width)
        self.kinds = nn.Parameter(0.1 * torch.randn(4, width))
        self.mix = nn.Linear(width, width)
        self.attention = Attention(width, dropout=0)
        self.propose = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 6))
        is_head = (torch.arange(3 + OBJECTS) == 0).float()[:, None]
        self.register_buffer("is_head", is_head, persistent=False)
        self.register_buffer("own_axis", is_head * torch.tensor([1.0, 1, 0, 0]), persistent=False)

    def forward(self, tokens: Tensor) -> Tensor:
        things = tokens * (1 - self.is_head)
        kinds = self.kinds[[0, 1, 2, *[3] * OBJECTS]]
        context = self.context(tokens[:, :3].flatten(1))[:, None]
        features = self.mix((self.embed(things) + kinds + context).relu()).relu()
        proposals = self.propose(self.attention(features))
        present, own = (things[..., _NEWEST : _NEWEST + 4] + self.own_axis).split([1, 3], dim=-1)
        score, shift, error, side = proposals.split([1, 3, 1, 1], dim=-1)
        weights = (score + _ABSENT * present).softmax(dim=1).transpose(1, 2)
        gaze, error = (weights @ torch.cat([own + 0.1 * shift, error], dim=-1)).split([3, 1], -1)
        return torch.cat([functional.normalize(gaze, dim=-1), error - 2, side[:, :1]], dim=-1)
