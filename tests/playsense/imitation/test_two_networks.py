"""The soccer paper's system, on toy features, and the network that gives it real ones."""

import os
from dataclasses import replace

import numpy as np
import pytest
import torch
from matplotlib.cbook import get_sample_data
from PIL import Image
from safetensors.torch import load_file

from playsense.errors import UsageError
from playsense.imitation.learner import descent
from playsense.imitation.resnet import ResNet18, fetch_weights
from playsense.imitation.settings import PAPER
from playsense.imitation.two_networks import FrozenFeatures, MostConfident, learn_choosers


class MeanColour(torch.nn.Module):
    """A backbone that counts its calls, and has a weight that training must leave alone."""

    def __init__(self):
        super().__init__()
        self.gain = torch.nn.Parameter(torch.tensor(0.02), requires_grad=False)
        self.calls = 0

    def forward(self, images):
        self.calls += 1
        return self.gain * images.float().mean(dim=(1, 2))


def painted(channel):
    image = np.zeros((4, 4, 3), np.uint8)
    image[..., channel] = 255
    return image


def test_the_papers_rate_falls_from_a_hundredth_as_a_cube():
    schedule = descent([torch.zeros(1, requires_grad=True)], PAPER)
    assert isinstance(schedule.optimizer, torch.optim.SGD)
    rates = []
    for _ in range(PAPER.updates):
        rates += schedule.get_last_lr()
        schedule.optimizer.step()
        schedule.step()
    assert rates == pytest.approx(0.01 * (1 - np.arange(13_000) / 13_000) ** 3)


def test_each_network_knows_only_its_own_picture_and_the_surer_one_is_obeyed():
    # The far picture shows only whether it is command 0, and the near one whether it is 2.
    labels = torch.arange(30) % 3
    examples = [
        {"far": painted(int(n == 0)), "near": painted(2 * (n == 2))} for n in labels.tolist()
    ]
    backbone = MeanColour()
    features = FrozenFeatures(backbone).look(examples)
    assert backbone.calls == 3  # Of 60 pictures, three differ.

    choosers = learn_choosers(backbone, features, labels, replace(PAPER, updates=300))
    assert backbone.gain == torch.tensor(0.02)
    inputs = {name: torch.tensor(np.stack([x[name] for x in examples[:3]])) for name in features}
    far, near = (choosers[name](**inputs)["probabilities"] for name in ("far", "near"))
    assert far[2, 2].item() == pytest.approx(0.5, abs=0.1)
    assert near[0, 0].item() == pytest.approx(0.5, abs=0.1)

    def assistant(**_):
        return {"probabilities": torch.zeros(3, 3), "parameters": torch.ones(3, 3, 1)}

    outputs = MostConfident(choosers.values(), assistant)(**inputs)
    assert outputs["probabilities"].equal(torch.maximum(far, near))
    assert outputs["probabilities"][[0, 2], [0, 2]].min() > 0.9
    assert outputs["parameters"].all()


def test_with_its_imagenet_weights_the_network_sees_a_uniform_in_a_photograph_of_an_admiral():
    try:
        path = fetch_weights()
    except UsageError as error:
        pytest.skip(str(error))
    with Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)) as photograph:
        pixels = torch.tensor(np.array(photograph.resize((256, 256))))

    weights, features = load_file(path), ResNet18.load(path)(pixels[None])[0]
    military_uniform = 652
    assert military_uniform in (weights["fc.weight"] @ features + weights["fc.bias"]).topk(3)[1]


def test_with_no_network_and_no_copy_the_error_names_the_weights(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", os.fspath(tmp_path))
    with pytest.raises(UsageError, match=r"timm/resnet18\.a1_in1k.*\n.*network"):
        fetch_weights()
