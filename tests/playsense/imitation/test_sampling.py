from collections import Counter

import numpy as np
import pytest

from playsense.imitation.sampling import BalancedSampler
from playsense.imitation.scores import confusion_matrix, f1_scores


def sample(counts, size, seed=0):
    sampler = BalancedSampler(size, seed)
    for name, count in counts.items():
        for index in range(count):
            sampler.offer(name, (name, index))
    return sampler.sample()


def test_classes_share_the_sample_evenly_and_only_a_scarce_one_repeats():
    drawn = sample({"a": 5000, "b": 40, "c": 3}, size=100)
    assert Counter(name for name, _ in drawn) == {"a": 34, "b": 33, "c": 33}
    assert Counter(name for name, _ in set(drawn)) == {"a": 34, "b": 33, "c": 3}


def test_the_end_of_a_stream_is_as_likely_as_its_start():
    places = [index for _, index in sample({"a": 20_000}, size=2000)]
    assert np.histogram(places, bins=4)[0] == pytest.approx([500] * 4, abs=70)


def test_the_seed_fixes_the_sample():
    assert sample({"a": 99}, 9, seed=1) == sample({"a": 99}, 9, seed=1) != sample({"a": 99}, 9)


def test_f1_counts_a_command_that_is_never_chosen_and_skips_one_that_is_never_due():
    matrix = confusion_matrix([("a", "a"), ("b", "a"), ("b", "c")], ["a", "b", "c"])
    assert f1_scores(matrix) == pytest.approx({"a": 2 / 3, "b": 0, "macro": 1 / 3})
