"""Every shipped policy beside torch and plain ONNX Runtime, from host arrays to host arrays.

python benchmarks/policies.py [--names maze duel] [--batch-sizes 1 11] [--seconds 2]

It adds a table for the GPU if there is one. That needs a build of torch with CUDA too.
"""

import functools
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime
import torch
import tyro
from policy_subjects import NAMES, PAPER, Subject, subject

from onnx_policy import Policy, PolicyError, cuda
from onnx_policy.half import to_fp16
from onnx_policy.sessions import CPU, CUDA
from onnx_policy.tensors import Arrays, zeros
from onnx_policy.timing import durations
from playsense.cli.command import table

Call = Callable[[], object]

ROUNDS = 20
SLOWEST = 1.0  # Seconds. A batch that would take the CPU longer is left out.


def race(calls: dict[str, Call], seconds: float) -> dict[str, np.ndarray]:
    """The median microseconds of each call in each round. Turns share out the machine's moods."""
    medians: dict[str, list[float]] = {name: [] for name in calls}
    deadline = time.perf_counter() + 2 * seconds * len(calls)
    for number in range(ROUNDS):
        for name, call in calls.items():
            medians[name].append(1e6 * np.median(durations(call, seconds / ROUNDS, at_least=1)))
        if number >= 2 and time.perf_counter() > deadline:
            break
    return {name: np.array(each) for name, each in medians.items()}


def eager(twin: torch.nn.Module, batch: Arrays, state: Arrays, device: str) -> Call:
    """Torch as people call it. Its state stays on the device."""
    kept = {name: torch.from_numpy(x).to(device) for name, x in state.items()}

    def call() -> Arrays:
        outputs = twin(**{n: torch.from_numpy(x).to(device) for n, x in batch.items()}, **kept)
        return {n: x.cpu().numpy() for n, x in outputs.items() if not n.startswith("next_")}

    return call


def graphed(twin: torch.nn.Module, batch: Arrays, state: Arrays) -> Call:
    """Torch with a CUDA graph."""
    fixed = {name: torch.from_numpy(x).cuda() for name, x in (batch | state).items()}
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            twin(**fixed)
    torch.cuda.current_stream().wait_stream(stream)
    with torch.cuda.graph(graph):
        outputs = twin(**fixed)

    def call() -> Arrays:
        for name, array in batch.items():
            fixed[name].copy_(torch.from_numpy(array))
        graph.replay()
        return {n: x.cpu().numpy() for n, x in outputs.items() if not n.startswith("next_")}

    return call


def overhead(policy: Policy, batch: Arrays, seconds: float) -> float:
    """How many microseconds longer a call takes than a bare one to the policy's own session."""
    feed, names = batch | zeros(policy.state, 1), [x.name for x in policy.session.get_outputs()]
    calls = functools.partial(policy, batch), functools.partial(policy.session.run, names, feed)
    times: tuple[list[float], ...] = [], []
    deadline = time.perf_counter() + 3 * seconds
    while time.perf_counter() < deadline:
        for turn in random.sample((0, 1), 2):  # The first of a pair can be 20 microseconds slower.
            start = time.perf_counter()
            calls[turn]()
            times[turn].append(time.perf_counter() - start)
    return 1e6 * float(np.median(np.subtract(*times)))


def on_cpu(it: Subject, sizes: tuple[int, ...], seconds: float) -> Iterator[dict[str, str]]:
    policy, auto = Policy(it.path, "cpu"), Policy(it.path, "auto")
    for size in it.sizes_within(sizes, SLOWEST):
        batch = it.batch(size)
        calls = {
            "torch": eager(it.twin.cpu(), batch, zeros(policy.state, size), "cpu"),
            "Policy": functools.partial(policy, batch),
            "auto": functools.partial(auto, batch),
        }
        times = race(calls, seconds)
        is_quick = size == 1 and it.name != PAPER  # Else the noise is more than the difference.
        yield {
            **cells(it, size, times),
            "torch / Policy": ratio(times["torch"], times["Policy"]),
            "auto / Policy": ratio(times["auto"], times["Policy"]),
            "Policy - bare": f"{overhead(policy, batch, seconds):.1f}" if is_quick else "",
        }


def on_gpu(
    it: Subject, sizes: tuple[int, ...], seconds: float, folder: Path
) -> Iterator[dict[str, str]]:
    half = folder / f"{it.name}-fp16.onnx"
    agreement = to_fp16(it.path, half, it.observations)
    plain = onnxruntime.InferenceSession(it.path, providers=[CUDA, CPU])
    policies = {name: Policy(it.path, name) for name in ("cpu", "cuda", "auto")}
    policies["fp16"] = Policy(half, "cuda")
    cpu_sizes = it.sizes_within(sizes, SLOWEST)
    for size in sizes:
        batch, state = it.batch(size), zeros(policies["cpu"].state, size)
        calls = {
            "torch": eager(it.twin.cuda(), batch, state, "cuda"),
            "torch graph": graphed(it.twin, batch, state),
            "plain": functools.partial(plain.run, None, batch | state),
            **{name: functools.partial(policy, batch) for name, policy in policies.items()},
        }
        if size not in cpu_sizes:
            del calls["cpu"]
        times = race(calls, seconds)
        best = min("cuda", "fp16", key=lambda name: np.median(times[name]))
        faster = min(times.get("cpu", times["cuda"]), times["cuda"], key=np.median)
        yield {
            **dict.fromkeys(("policy", "batch", "cpu"), ""),
            **cells(it, size, times),
            "best": "fp32" if best == "cuda" else f"fp16, {agreement:.1%} alike",
            "CUDA graph": str(policies[best].uses_cuda_graph),
            "torch / best": ratio(times["torch"], times[best]),
            "plain / best": ratio(times["plain"], times[best]),
            "auto / faster": ratio(times["auto"], faster),
        }


def cells(it: Subject, size: int, times: dict[str, np.ndarray]) -> dict[str, str]:
    medians = {name: f"{np.median(each):,.0f}" for name, each in times.items()}
    return {"policy": it.name, "batch": str(size), **medians}


def ratio(slower: np.ndarray, faster: np.ndarray) -> str:
    return f"{np.median(slower / faster):.2f}"


def show(title: str, rows: list[dict[str, str]]) -> None:
    print(
        title, table([list(rows[0]), *(list(row.values()) for row in rows)]), sep="\n", end="\n\n"
    )


def main(
    names: tuple[str, ...] = NAMES,
    batch_sizes: tuple[int, ...] = (1, 11, 64, 256),
    seconds: float = 1.0,
) -> None:
    """Time each way of running each policy for about this many seconds at each batch size."""
    torch.set_num_threads(1)
    # Once a large block has been freed, glibc keeps memory between calls. Until then, torch would
    # lose more than half of its time on the soccer views to page faults.
    np.empty(30 << 20, np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        subjects = [subject(name, Path(folder)) for name in names]
        with torch.inference_mode():
            rows = [row for it in subjects for row in on_cpu(it, batch_sizes, seconds)]
            show("Microseconds a call on the CPU, with one thread", rows)
            try:
                cuda.require_cuda()
            except PolicyError as error:
                print(f"Nothing was timed on a GPU. {error}")
                return
            if not torch.cuda.is_available():
                raise SystemExit(
                    "There is a GPU, but this torch has no CUDA. Install one that has."
                )
            rows = [
                row for it in subjects for row in on_gpu(it, batch_sizes, seconds, Path(folder))
            ]
            show(f"Microseconds a call on {torch.cuda.get_device_name()}", rows)


if __name__ == "__main__":
    tyro.cli(main)
