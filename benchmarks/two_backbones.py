"""The soccer model of Floyd, Turner and Aha (2017), with ResNet-18 in the place of CaffeNet."""

import torch
from torch import Tensor, nn

IMAGENET_MEAN = 0.485, 0.456, 0.406
IMAGENET_SPREAD = 0.229, 0.224, 0.225


class TwoBackbones(nn.Module):
    """A network for each view. The highest of their six confidences gives the action."""

    def __init__(self, commands: int = 3, hidden_units: int = 256) -> None:
        super().__init__()
        self.full, self.zoomed = (
            nn.Sequential(
                ResNet18(),
                nn.Linear(512, hidden_units),
                nn.ReLU(),
                nn.Linear(hidden_units, commands),
                nn.Softmax(dim=1),
            )
            for _ in range(2)
        )

    def forward(self, full: Tensor, zoomed: Tensor) -> dict[str, Tensor]:
        confidences = torch.maximum(self.full(full), self.zoomed(zoomed))
        return {"action": confidences.argmax(dim=1), "confidences": confidences}


class ResNet18(nn.Module):
    """uint8 (batch, height, width, 3) to (batch, 512). Its weights have torchvision's names."""

    def __init__(self) -> None:
        super().__init__()
        for name, values in (("mean", IMAGENET_MEAN), ("spread", IMAGENET_SPREAD)):
            self.register_buffer(name, 255 * torch.tensor(values)[:, None, None], persistent=False)
        self.conv1, self.bn1 = _convolution(3, 64, 7, stride=2)
        self.layer1 = nn.Sequential(_Block(64, 64), _Block(64, 64))
        self.layer2 = nn.Sequential(_Block(64, 128), _Block(128, 128))
        self.layer3 = nn.Sequential(_Block(128, 256), _Block(256, 256))
        self.layer4 = nn.Sequential(_Block(256, 512), _Block(512, 512))

    def forward(self, images: Tensor) -> Tensor:
        x = (images.permute(0, 3, 1, 2).float() - self.mean) / self.spread
        x = nn.functional.max_pool2d(self.bn1(self.conv1(x)).relu(), 3, stride=2, padding=1)
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return nn.functional.adaptive_avg_pool2d(x, 1).flatten(1)


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = _convolution(inputs, outputs, 3, stride)
        self.conv2, self.bn2 = _convolution(outputs, outputs, 3)
        shortcut = _convolution(inputs, outputs, 1, stride) if stride > 1 else ()
        self.downsample = nn.Sequential(*shortcut)

    def forward(self, x: Tensor) -> Tensor:
        change = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu()))
        return (change + self.downsample(x)).relu()


def _convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> tuple[nn.Module, ...]:
    return nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs)
