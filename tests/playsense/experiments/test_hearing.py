from dataclasses import replace

import torch

from playsense.doom.scores import Score
from playsense.dqn.network import QNetwork
from playsense.experiments.hearing import table
from playsense.experiments.hearing.conditions import CONDITIONS, PAPER
from playsense.experiments.hearing.protocol import Agent, Protocol

WHOLE = Protocol(
    conditions=CONDITIONS, goals=table.PUBLISHED, seeds=range(5), steps=None, episodes=100
)


def test_the_papers_network_has_its_layers():
    example = {
        "screen": torch.zeros(1, 120, 160, 3, dtype=torch.uint8),
        "pitch": torch.ones(1, 114),
    }
    network = QNetwork(example, 4, PAPER)
    assert network.sense(example)["screen"].shape == (1, 40, 40, 3)
    assert [tuple(each.shape) for each in network.parameters() if each.ndim > 1] == [
        *[(8, 3, 3, 3), (16, 8, 3, 3)],
        *[(8, 1, 1, 3), (16, 8, 1, 3)],
        *[(128, 16 * 9 * 9 + 16 * 27), (4, 128)],
    ]


def test_the_whole_protocol_has_every_cell_of_the_paper_five_times():
    runs = [run for run in WHOLE.trainings() if run.learner == PAPER]
    cells = {
        (run.task.goal, run.task.cue, run.task.cue_chance, run.task.time_limit) for run in runs
    }
    assert (len(cells), len(runs), PAPER.steps) == (9 + 4, 5 * (9 + 4), 600_000)
    assert {("fixed", "none", 1, 1000), ("any-room", "raw", 0.2, 2100)} <= cells


def test_fewer_steps_shorten_exploring_alike_and_more_change_nothing():
    short = CONDITIONS["pitch"].cut_to(6000)
    assert (short.steps, short.exploration_steps) == (6000, 3000)
    assert CONDITIONS["pitch"].cut_to(10**7) == PAPER


def test_an_interval_is_across_seeds_where_there_are_several():
    def agent(seed, rate, tics):
        training = replace(WHOLE.trainings()[0], seed=seed)
        return Agent(training, [], Score(100, rate, (0.1, 0.9), tics, (1, 999)))

    agents = [agent(0, 0.4, 400), agent(1, 0.5, 500), agent(2, 0.6, 600)]
    one, three = table.records({("raw", "any-room"): agents, ("vision", "any-room"): agents[:1]})
    assert table.row(one)[3:] == ["1", "40.0% (10.0% to 90.0%)", "400 (1 to 999)", "38%, 1502"]
    assert table.row(three)[3:] == ["3", "50.0% (25.2% to 74.8%)", "500 (252 to 748)", "91%, 588"]
    (perfect,) = table.records({("raw", "any-room"): [agent(n, 1.0, 200) for n in range(5)]})
    assert table.row(perfect)[4] == "100.0% (99.2% to 100.0%)"
