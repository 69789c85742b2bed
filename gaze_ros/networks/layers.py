"""Building blocks that the networks share."""

from torch import Tensor, nn


def convolution(
    inputs: int,
    outputs: int,
    kernel: int = 3,
    *,
    stride: int = 1,
    dilation: int = 1,
    groups: int = 1,
    relu: bool = True,
) -> nn.Sequential:
    """Convolution, batch normalisation and, unless declined, ReLU."""
    padding = dilation * (kernel // 2)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, groups, bias=False),
        nn.BatchNorm2d(outputs),
        *([nn.ReLU(inplace=True)] if relu else []),
    )


class Residual(nn.Module):
    """ResNet's basic block, optionally dilated."""

    def __init__(self, inputs: int, outputs: int, *, stride: int = 1, dilation: int = 1) -> None:
        super().__init__()
        self.body = nn.Sequential(
            convolution(inputs, outputs, stride=stride, dilation=dilation),
            convolution(outputs, outputs, dilation=dilation if stride == 1 else 1, relu=False),
        )
        same_shape = inputs == outputs and stride == 1
        self.skip = (
            nn.Identity()
            if same_shape
            else convolution(inputs, outputs, 1, stride=stride, relu=False)
        )

    def forward(self, features: Tensor) -> Tensor:
        return (self.body(features) + self.skip(features)).relu_()


def standardised(pixels: Tensor) -> Tensor:
    """Pixels (n, c, h, w) from 0 to 255, each picture moved to zero mean and about unit spread."""
    centred = pixels - pixels.mean((1, 2, 3), keepdim=True)
    return centred / (centred.abs().mean((1, 2, 3), keepdim=True) * 1.25 + 2)
