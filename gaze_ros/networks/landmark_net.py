"""The small network that follows a face from frame to frame."""

from itertools import pairwise

from torch import Tensor, nn

from gaze_ros.networks.designs import LandmarkDesign
from gaze_ros.networks.layers import Residual, convolution, standardised


class LandmarkNet(nn.Module):
    """Patches (n, 1, h, w) from 0 to 255, to rows of 17 in the patch's view.

    A row is seven (x, y) in eye spans from where the crop expects the point between the eyes,
    head yaw and pitch, and the logit that a face is there.
    """

    def __init__(self, design: LandmarkDesign) -> None:
        super().__init__()
        self.design = design
        widths = design.stage_widths
        cells = design.crop.width * design.crop.height // 4 ** len(widths)
        self.layers = nn.Sequential(
            convolution(1, widths[0], 5, stride=2),
            *(Residual(inputs, outputs, stride=2) for inputs, outputs in pairwise(widths)),
            nn.Flatten(),
            nn.Linear(cells * widths[-1], design.hidden_width),
            nn.SiLU(),
            nn.Linear(design.hidden_width, 17),
        )

    def forward(self, patches: Tensor) -> Tensor:
        return self.layers(standardised(patches))
