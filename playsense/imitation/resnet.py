"""ResNet-18 (He, Zhang, Ren and Sun 2016) without its classifier, and its ImageNet weights."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from playsense.errors import UsageError

WEIGHTS = "timm/resnet18.a1_in1k"  # Wightman, Touvron and Jégou (2021), under Apache-2.0.
REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"  # So that a seed goes on giving one result.
FEATURES = 512

_IMAGENET_MEAN = 0.485, 0.456, 0.406
_IMAGENET_SPREAD = 0.229, 0.224, 0.225


class ResNet18(nn.Module):
    """uint8 (batch, height, width, 3) to (batch, FEATURES). Its weights have timm's names."""

    mean: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        for name, values in (("mean", _IMAGENET_MEAN), ("spread", _IMAGENET_SPREAD)):
            self.register_buffer(name, 255 * torch.tensor(values)[:, None, None], persistent=False)
        self.conv1, self.bn1 = _convolution(3, 64, 7, stride=2)
        self.layer1 = nn.Sequential(_Block(64, 64), _Block(64, 64))
        self.layer2 = nn.Sequential(_Block(64, 128), _Block(128, 128))
        self.layer3 = nn.Sequential(_Block(128, 256), _Block(256, 256))
        self.layer4 = nn.Sequential(_Block(256, FEATURES), _Block(FEATURES, FEATURES))
        self.requires_grad_(False).eval()
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @classmethod
    def load(cls, weights: Path) -> "ResNet18":
        network, tensors = cls(), load_file(weights)
        network.load_state_dict({n: x for n, x in tensors.items() if not n.startswith("fc.")})
        return network

    def forward(self, images: Tensor) -> Tensor:
        x = (images.permute(0, 3, 1, 2).float() - self.mean) / self.spread
        x = nn.functional.max_pool2d(self.bn1(self.conv1(x)).relu(), 3, stride=2, padding=1)
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return nn.functional.adaptive_avg_pool2d(x, 1).flatten(1)


def fetch_weights() -> Path:
    """The file of ImageNet weights. It is downloaded once, into Hugging Face's cache."""
    from huggingface_hub import hf_hub_download  # Slow to import, and seldom needed.

    try:
        return Path(hf_hub_download(WEIGHTS, "model.safetensors", revision=REVISION))
    except OSError as error:
        raise UsageError(
            f"The paper's recipe needs {WEIGHTS} (47 MB), and Hugging Face did not give it.\n"
            "Connect to the network once, or point HF_HUB_CACHE at a cache that holds it."
        ) from error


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
        return torch.relu(change + self.downsample(x))


def _convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> tuple[nn.Module, ...]:
    return nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs)
