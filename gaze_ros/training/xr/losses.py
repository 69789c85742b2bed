"""What each headset network minimises."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from gaze_ros.networks.hoigaze import Inputs
from gaze_ros.training.losses import Batch, Terms

Objective = Callable[[nn.Module, Batch], Terms]
_COORDINATED, _COORDINATED_WEIGHT = 0.8, 4.0


class Loss(nn.Module):
    """A network with its objective, and the best state that validation has seen of it."""

    best_error: Tensor

    def __init__(self, network: nn.Module, objective: Objective) -> None:
        super().__init__()
        self.network, self._objective = network, objective
        # Buffers, so that a resumed run remembers them.
        self.register_buffer("best_error", torch.tensor(torch.inf))
        for index, tensor in enumerate(network.state_dict().values()):
            self.register_buffer(f"best_{index}", tensor.clone())

    def forward(self, batch: Batch) -> Terms:
        return self._objective(self.network, batch)

    def keep_if_best(self, error: float) -> None:
        """Remember the network as it is now, if it has never been better."""
        if error < self.best_error:
            self.best_error.fill_(error)
            for index, tensor in enumerate(self.network.state_dict().values()):
                self.get_buffer(f"best_{index}").copy_(tensor)

    def restore_best(self) -> None:
        """Put that state back, if there is one."""
        if self.best_error.isfinite():
            for index, tensor in enumerate(self.network.state_dict().values()):
                tensor.copy_(self.get_buffer(f"best_{index}"))


def _unpacked(batch: Batch) -> Inputs:
    return Inputs.of(batch["inputs"], (batch["inputs"].shape[2] - 7) // 2)


def _miss(network: nn.Module, batch: Batch) -> Tensor:
    return network(batch["inputs"])[..., :3].float() - batch["gaze"]


def recognition(recogniser: nn.Module, batch: Batch) -> Terms:
    """Cross entropy of the attended hand, on each frame."""
    logits = recogniser(_unpacked(batch)).transpose(1, 2)
    return {"hand": functional.cross_entropy(logits, batch["right"].long())}


def eye_head_coordination(network: nn.Module, batch: Batch) -> Terms:
    """The paper's equation 2: frames in which eyes and head agree count four times."""
    agreement = (batch["gaze"] * _unpacked(batch).facing[:, :, 0]).sum(-1, keepdim=True)
    weights = torch.where(agreement > _COORDINATED, _COORDINATED_WEIGHT, 1.0)
    return {"gaze": (weights * _miss(network, batch).square()).mean()}


def squared(network: nn.Module, batch: Batch) -> Terms:
    """The same without those weights."""
    return {"gaze": _miss(network, batch).square().mean()}


def absolute(network: nn.Module, batch: Batch) -> Terms:
    """DGaze's."""
    return {"gaze": _miss(network, batch).abs().mean()}


def angular(network: nn.Module, batch: Batch) -> Terms:
    """FixationNet's and Pose2Gaze's."""
    return {"gaze": _angle(_miss(network, batch)).mean()}


def newest_frame(network: nn.Module, batch: Batch) -> Terms:
    """The compact network's: the angle, an estimate of it, and the attended hand."""
    row = network(batch["inputs"])[:, -1].float()
    error, log_error = _angle(row[:, :3] - batch["gaze"][:, -1]), row[:, 3]
    hand = functional.binary_cross_entropy_with_logits(row[:, 4], batch["right"][:, -1])
    surprise = error.detach() * (-log_error).exp() + log_error
    return {"gaze": error.mean(), "error": 0.02 * surprise.mean(), "hand": 0.02 * hand}


def activity(network: nn.Module, batch: Batch) -> Terms:
    """EHTask's."""
    return {"activity": functional.cross_entropy(network(batch["gaze"]), batch["label"].long())}


def _angle(chord: Tensor) -> Tensor:
    return 2 * ((chord.square().sum(-1) + 1e-8).sqrt() / 2).clamp(max=0.999).asin()
