import torch
from gymnasium import spaces

from playsense.agents.models import CleanRL


def action_of(function, space):
    class Plain(torch.nn.Module):
        def forward(self, x):
            return function(x)

    return CleanRL(Plain(), space)(torch.tensor([[-3.0, 2.0, -1.0]]), {}).tolist()


def test_the_scores_are_found_beside_a_value():
    assert action_of(lambda x: (x[:, :1], x), spaces.Discrete(3)) == [1]


def test_logits_and_probabilities_press_the_same_buttons():
    space = spaces.MultiBinary(3)
    assert action_of(torch.clone, space) == action_of(torch.nn.Sigmoid(), space) == [[0, 1, 0]]
