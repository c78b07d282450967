import numpy as np
import pytest
import torch

from onnx_policy.exporter import export


class Agent(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.dropout = torch.nn.Dropout()
        self.linear = torch.nn.Linear(7, 3)

    def forward(self, screen, audio):
        features = torch.cat([screen.flatten(1) / 255, audio / 32768], dim=1)
        scores = self.linear(self.dropout(features))
        return {"action": scores.argmax(dim=1), "scores": scores}


@pytest.fixture(scope="session")
def observations():
    def draw(count, seed=0):
        rng = np.random.default_rng(seed)
        return {
            "screen": rng.integers(256, size=(count, 2, 2), dtype=np.uint8),
            "audio": rng.integers(-32768, 32768, size=(count, 3), dtype=np.int16),
        }

    return draw


@pytest.fixture(scope="session")
def agent():
    return Agent()


@pytest.fixture(scope="session")
def policy_file(tmp_path_factory, agent, observations):
    path = tmp_path_factory.mktemp("policy") / "agent.onnx"
    export(agent, observations(1), path, {"game": "doom", "frame_skip": 4})
    return path
