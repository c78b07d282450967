"""Every shipped policy beside torch on one thread, from host arrays to host arrays."""

import functools
import random
import time
from collections.abc import Iterator

import numpy as np
import torch

from benchmarks.parts import Peers, Row
from benchmarks.policy_subjects import NAMES, PAPER, Subject, subject
from benchmarks.tables import duration
from benchmarks.timing import Call, race
from onnx_policy import Policy
from onnx_policy.tensors import Arrays, zeros

BATCH_SIZES = (1, 11, 110)
SLOWEST = 1.0  # Seconds. A batch that would take the CPU longer is left out.


def eager(twin: torch.nn.Module, batch: Arrays, state: Arrays, device: str) -> Call:
    """Torch as people call it. Its state stays on the device."""
    kept = {name: torch.from_numpy(x).to(device) for name, x in state.items()}

    def call() -> Arrays:
        outputs = twin(**{n: torch.from_numpy(x).to(device) for n, x in batch.items()}, **kept)
        return {n: x.cpu().numpy() for n, x in outputs.items() if not n.startswith("next_")}

    return call


def overhead(policy: Policy, batch: Arrays) -> float:
    """How much longer a call takes than a bare one to the policy's own session."""
    feed, names = batch | zeros(policy.state, 1), [x.name for x in policy.session.get_outputs()]
    calls = functools.partial(policy, batch), functools.partial(policy.session.run, names, feed)
    times: tuple[list[float], ...] = [], []
    deadline = time.perf_counter() + 1.5
    while time.perf_counter() < deadline:
        for turn in random.sample((0, 1), 2):  # The first of a pair can be 20 microseconds slower.
            start = time.perf_counter()
            calls[turn]()
            times[turn].append(time.perf_counter() - start)
    return float(np.median(np.subtract(*times)))


def on_cpu(it: Subject) -> Iterator[Row]:
    policy = Policy(it.path, "cpu")
    for size in it.sizes_within(BATCH_SIZES, SLOWEST):
        batch = it.batch(size)
        twin = eager(it.twin, batch, zeros(policy.state, size), "cpu")
        ours, theirs = race([functools.partial(policy, batch), twin])
        is_quick = size == 1 and it.name != PAPER  # Else the noise is more than the difference.
        yield {
            "Policy": f"`{it.name}`",
            "Batch": str(size),
            "`Policy`": duration(ours),
            "torch": duration(theirs),
            "Times as fast": f"{theirs / ours:.1f}",
            "`Policy` less a bare session call": duration(overhead(policy, batch))
            if is_quick
            else "",
        }


def rows(peers: Peers) -> Iterator[Row]:
    torch.set_num_threads(1)
    # Once a large block has been freed, glibc keeps memory between calls. Until then, torch would
    # lose more than half of its time on the soccer views to page faults.
    np.empty(30 << 20, np.uint8)
    for it in map(subject, NAMES):
        with torch.inference_mode():
            yield from on_cpu(it)
