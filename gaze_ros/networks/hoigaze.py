"""HOIGaze: Hu, Haeufle, Schmitt and Bulling, "Gaze Estimation During Hand-Object Interactions
in Extended Reality Exploiting Eye-Hand-Head Coordination" (2025)."""

import pickle
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from gaze_ros.core.errors import InputError
from gaze_ros.networks.temporal_layers import (
    HEAD_WIDTH,
    Attention,
    GraphStack,
    head_branch,
    output_branch,
)
from gaze_ros.networks.xr_designs import PaperDesign

_RECOGNISER_FILE = "attended_hand_recognition_model.pt"
_ESTIMATOR_FILES = ("gaze_estimation_model_best.pt", "gaze_estimation_model_last.pt")


class Inputs(NamedTuple):
    """Each is (n, frames, points, 3). Pairs are left, then right."""

    body: Tensor
    """Both wrists and the head."""
    left: Tensor
    right: Tensor
    objects: Tensor
    facing: Tensor
    true_hand: Tensor
    """One-hot, for training and for one ablation."""

    @classmethod
    def of(cls, packed: Tensor, points: int) -> "Inputs":
        """Unpack what `xr.encoding` packs."""
        return cls(*packed.split([3, points, points, 2, 1, 1], dim=2))

    @property
    def directions(self) -> Tensor:
        """The head's, as (n, 3, frames)."""
        return self.facing[:, :, 0].transpose(1, 2)


def as_rows(gaze: Tensor, right_logit: Tensor | None = None) -> Tensor:
    """The rows of a network that has no estimate of its own error."""
    zeros = 0 * gaze[..., :1]  # An exported `zeros_like` would keep the example's batch size.
    side = zeros if right_logit is None else right_logit[..., None]
    return torch.cat([functional.normalize(gaze, dim=-1), zeros, side], dim=-1)


class Recogniser(nn.Module):
    """The logits (n, frames, 2) that the left or the right hand is attended."""

    def __init__(self, design: PaperDesign) -> None:
        super().__init__()
        self._design, nodes = design, design.points + 3 * design.head_and_wrists
        self.head_cnn = head_branch() if design.head_direction else None
        self.left_hand_gcn = GraphStack(nodes, design.recogniser_blocks)
        self.right_hand_gcn = GraphStack(nodes, design.recogniser_blocks)
        width = 2 * self.left_hand_gcn.width + HEAD_WIDTH * design.head_direction
        self.recognition_cnn = output_branch(width, 2)

    def forward(self, inputs: Inputs) -> Tensor:
        body = [inputs.body] * self._design.head_and_wrists
        features = [
            self.left_hand_gcn(torch.cat([inputs.left, *body], dim=2)),
            self.right_hand_gcn(torch.cat([inputs.right, *body], dim=2)),
            *([self.head_cnn(inputs.directions)] if self.head_cnn else []),
        ]
        return self.recognition_cnn(torch.cat(features, dim=1)).transpose(1, 2)


class Estimator(nn.Module):
    """Gaze (n, frames, 3), from the head and from the attended hand with its nearest object."""

    def __init__(self, design: PaperDesign) -> None:
        super().__init__()
        self._design, hands = design, 2 if design.hand == "both" else 1
        nodes = hands * (design.points + design.objects) + 3 * design.head_and_wrists
        self.hand_gcn = GraphStack(nodes, design.estimator_blocks)
        width = self.hand_gcn.width
        self.hand_self_att = Attention(width) if design.self_attention else nn.Identity()
        if design.head_direction:
            self.head_cnn = head_branch()
            self.head_self_att = Attention(HEAD_WIDTH) if design.self_attention else nn.Identity()
        if design.head_direction and design.cross_attention:
            self.head_hand_cross_att = Attention(HEAD_WIDTH, width)
            self.hand_head_cross_att = Attention(width, HEAD_WIDTH)
        self.gaze_cnn = output_branch(width + HEAD_WIDTH * design.head_direction, 3)

    def forward(self, inputs: Inputs, chosen: Tensor) -> Tensor:
        """`chosen` (n, frames, 2) is 1 for the attended hand and 0 for the other."""
        design, left, right = self._design, chosen[..., :1, None], chosen[..., 1:, None]
        if design.hand == "both":
            hand, objects = torch.cat([inputs.left, inputs.right], dim=2), inputs.objects
        else:
            hand = left * inputs.left + right * inputs.right
            objects = (chosen[..., None] * inputs.objects).sum(2, keepdim=True)
        nodes = [hand, *[inputs.body] * design.head_and_wrists, *[objects] * design.objects]
        features = self.hand_self_att(self.hand_gcn(torch.cat(nodes, dim=2)).transpose(1, 2))
        if design.head_direction:
            head = self.head_self_att(self.head_cnn(inputs.directions).transpose(1, 2))
            if design.cross_attention:
                features, head = (
                    self.hand_head_cross_att(features, head),
                    self.head_hand_cross_att(head, features),
                )
            features = torch.cat([features, head], dim=2)
        return self.gaze_cnn(features.transpose(1, 2)).tanh().transpose(1, 2)


class HOIGaze(nn.Module):
    """Both stages. The recogniser is trained first, and stays frozen here."""

    def __init__(self, design: PaperDesign) -> None:
        super().__init__()
        self.design, self.estimator = design, Estimator(design)
        self.recogniser = Recogniser(design) if design.hand == "recognised" else None

    def forward(self, packed: Tensor) -> Tensor:
        inputs = Inputs.of(packed, self.design.points)
        if self.recogniser is None:
            return as_rows(self.estimator(inputs, inputs.true_hand[:, :, 0, :2]))
        with torch.no_grad():
            logits = self.recogniser.eval()(inputs)
        gaze = self.estimator(inputs, logits.softmax(-1).round())
        return as_rows(gaze, logits[..., 1] - logits[..., 0])


class Published(nn.Module):
    """The authors' networks, on inputs in their data set's own world frame."""

    def __init__(self, network: HOIGaze) -> None:
        super().__init__()
        self.network = network

    def forward(
        self,
        *,
        wrists: Tensor,
        head_pos: Tensor,
        head_dir: Tensor,
        hand_joints: Tensor,
        nearest_object: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Unit gaze (n, 15, 3), and the probabilities (n, 15, 2) of the left and right hand."""
        wrists, head, facing, hands, objects = (
            torch.as_tensor(part, dtype=torch.float32)
            for part in (wrists, head_pos, head_dir, hand_joints, nearest_object)
        )
        head, facing = head[:, :, None], facing[:, :, None]
        parts = wrists, head, hands.flatten(2, 3), objects, facing, torch.zeros_like(facing)
        rows = self.network(torch.cat(parts, dim=2))
        return rows[..., :3], torch.stack([-rows[..., 4], rows[..., 4]], dim=-1).sigmoid()


def load_published(folder: str | Path) -> Published:
    """One of the authors' HOT3D or ADT checkpoint folders. No code in it is run."""
    folder = Path(folder).expanduser()
    estimator_file = next((n for n in _ESTIMATOR_FILES if (folder / n).is_file()), "")
    if not (estimator_file and (folder / _RECOGNISER_FILE).is_file()):
        raise InputError(
            f"{folder} lacks {_RECOGNISER_FILE} or {_ESTIMATOR_FILES[0]}: name one of the "
            "authors' folders, such as checkpoints/hot3d/user1"
        )
    # The files note their scores as NumPy scalars.
    scalar = np.float64(0).__reduce__()[0], "numpy.core.multiarray.scalar"
    allowed = [scalar, np.dtype, type(np.dtype("f4")), type(np.dtype("f8"))]
    try:
        with torch.serialization.safe_globals(allowed):  # type: ignore[arg-type]
            recogniser, estimator = (
                torch.load(folder / name, map_location="cpu", weights_only=True)["state_dict"]
                for name in (_RECOGNISER_FILE, estimator_file)
            )
        points = len(estimator["hand_gcn.start_gcn.spatial_graph_weights"]) - 4
        network = HOIGaze(PaperDesign(points=points, frame="adt" if points == 1 else "hot3d"))
        assert network.recogniser
        network.recogniser.load_state_dict(recogniser)
        network.estimator.load_state_dict(estimator)
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder} holds a checkpoint that is damaged, is not HOIGaze's or would run code: "
            "copy the authors' files again"
        ) from error
    return Published(network).eval().requires_grad_(False)
