"""What each network minimises. A NaN label adds nothing."""

import torch
from torch import Tensor, nn
from torch.nn import functional

Batch = dict[str, Tensor]
Terms = dict[str, Tensor]


def _distance(predicted: Tensor, label: Tensor) -> Tensor:
    return (predicted - label.nan_to_num()).abs() * label.isfinite()


class GazeLoss(nn.Module):
    """The paper's L1 loss on the gaze angles, and lesser terms for the other outputs."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Batch) -> Terms:
        rows, eye_points = self.network.with_eye_points(batch["patch"])  # type: ignore[operator]
        rows, closed = rows.float(), batch["closed"]
        miss = _distance(rows[:, :2], batch["gaze"])
        # Shut eyes show no gaze, but still teach the network how wrong it is then.
        seen = 1 - 0.8 * closed.nan_to_num().amin(dim=1, keepdim=True)
        # Yaw shrinks towards the poles. exp(log_error) is best at the mean of this error.
        across = miss[:, 0] * batch["gaze"][:, 1].nan_to_num().cos()
        error, log_error = torch.hypot(across, miss[:, 1]).detach(), rows[:, 4]
        surprise = (error * (-log_error).exp() + log_error) * batch["gaze"][:, 0].isfinite()
        blink = functional.binary_cross_entropy_with_logits(
            rows[:, 5:], closed.nan_to_num(), closed.isfinite().float()
        )
        return {
            "gaze": (miss * seen).mean(),
            "head": 0.25 * _distance(rows[:, 2:4], batch["head"]).mean(),
            "eye_points": 0.02 * _distance(eye_points, batch["eye_points"]).mean(),
            "error": 0.02 * surprise.mean(),
            "closed": 0.08 * blink,
        }


class LandmarkLoss(nn.Module):
    """L1 on the points, with the eyes counting most, and on the head; and whether it is a face."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Batch) -> Terms:
        rows = self.network(batch["patch"]).float()
        miss = _distance(rows[:, :14].reshape(-1, 7, 2), batch["points"])
        present = functional.binary_cross_entropy_with_logits(rows[:, 16], batch["present"])
        return {
            "eyes": miss[:, :4].mean(),
            "mouth_and_nose": 0.4 * miss[:, 4:].mean(),
            "head": 0.2 * _distance(rows[:, 14:16], batch["head"]).mean(),
            "present": 0.15 * present,
        }
