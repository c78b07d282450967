"""All that needs a real NVIDIA GPU. `make gpu` runs it, and elsewhere it is skipped."""

import multiprocessing
import operator
from concurrent.futures import ProcessPoolExecutor

import gymnasium
import numpy as np
import pytest
import torch

import hearing_plugin
from hearing_plugin.tasks.episodes import play_episodes
from onnx_policy import Policy, PolicyError, cuda
from onnx_policy.exporter import export
from onnx_policy.half import to_fp16
from onnx_policy.tensors import random_batch
from playsense import shipped
from robocup_bridge import Rules, play_matches

SHIPPED = sorted(path.stem for path in shipped("maze").parent.glob("*.onnx"))


@pytest.fixture(autouse=True, scope="module")
def gpu():
    try:
        cuda.require_cuda()
    except PolicyError as error:
        pytest.skip(str(error).partition("\n")[0])


def assert_alike(policy, reference, sizes, tolerance=1e-3):
    for seed, size in enumerate(sizes):
        batch = random_batch(policy.inputs, size, seed)
        found = policy(batch)
        for name, expected in reference(batch).items():
            is_close = np.isclose(found[name], expected, rtol=tolerance, atol=tolerance)
            assert is_close.mean() > 0.98, (name, size)  # Rounding can tip a near tie.


class Recurrent(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.sight, self.gru = torch.nn.Conv2d(3, 16, 8, stride=8), torch.nn.GRU(64, 8)

    def forward(self, screen, memory):
        seen = self.sight(screen.permute(0, 3, 1, 2) / 255).relu().flatten(1)
        scores, memory = self.gru(seen[None], memory[None])
        return {"scores": scores[0], "next_memory": memory[0]}


@pytest.mark.parametrize("name", SHIPPED)
def test_graphs_follow_new_inputs_and_batch_sizes(name):
    policy = Policy(shipped(name), "cuda")
    assert_alike(policy, Policy(shipped(name), "cpu"), (1, 1, 11, 1, 64, 11, 1))
    assert (policy.device, policy.uses_cuda_graph) == ("cuda", True)


def test_auto_gives_the_same_answers_wherever_it_runs():
    assert_alike(Policy(shipped("maze")), Policy(shipped("maze"), "cpu"), (1, 256, 11, 1))


def test_state_is_carried_in_both_precisions(tmp_path):
    torch.manual_seed(0)
    example = {"screen": np.random.default_rng(0).integers(256, size=(50, 16, 16, 3), dtype="u1")}
    full, half = tmp_path / "full.onnx", tmp_path / "half.onnx"
    export(Recurrent(), example, full, state={"memory": torch.zeros(8)})
    to_fp16(full, half, example)
    assert_alike(Policy(full, "cuda"), Policy(full, "cpu"), [3, 3, 5] * 30)
    assert_alike(Policy(half, "cuda"), Policy(full, "cpu"), [3, 3, 5] * 30, tolerance=1e-2)


def test_a_spawned_worker_opens_the_gpu_for_itself():
    policy = Policy(shipped("maze"), "cuda")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as workers:
        batch = random_batch(policy.inputs, 2)
        found = workers.submit(operator.call, policy, batch).result(timeout=300)
    np.testing.assert_allclose(found["q_values"], policy(batch)["q_values"], atol=1e-4)


def test_the_maze_agent_finds_its_goals():
    with gymnasium.make("playsense/Maze-v0", split="test") as env:
        episodes = list(play_episodes(Policy(shipped("maze"), "cuda"), env, count=10, seed=0))
    assert sum(episode.success for episode in episodes) >= 9


@pytest.mark.parametrize("terms", [{"lockstep": True, "minutes": 2}, {"minutes": 0.3}])
def test_the_duel_agent_plays_also_from_the_thread_of_a_real_time_match(terms):
    policy = Policy(shipped("duel"), "cuda")
    result = hearing_plugin.play(policy, bots=7, seed=0, **terms)
    assert result.late < result.decisions / 2
    assert result.frags > 0 or "lockstep" not in terms


def test_a_striker_team_beats_the_krislets():
    policy = Policy(shipped("striker"), "cuda")
    results = play_matches(policy, "expert:krislet", players=3, rules=Rules(half_cycles=500))
    assert results.goals[0, 0] > results.goals[0, 1]
    assert policy.uses_cuda_graph
