"""Every shipped policy on CUDA, beside torch and plain ONNX Runtime. It needs a torch with CUDA."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import onnxruntime
import torch

from benchmarks.parts import Peers, Row, UnavailableError
from benchmarks.policies import SLOWEST, eager
from benchmarks.policy_subjects import NAMES, Subject, subject
from benchmarks.tables import duration
from benchmarks.timing import Call, race
from onnx_policy import Policy, PolicyError, cuda
from onnx_policy.half import to_fp16
from onnx_policy.sessions import CPU, CUDA
from onnx_policy.tensors import Arrays, zeros

BATCH_SIZES = (1, 11, 64, 256)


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


def on_gpu(it: Subject) -> Iterator[Row]:
    half = Path(f"{it.name}-fp16.onnx")
    agreement = to_fp16(it.path, half, it.observations)
    plain = onnxruntime.InferenceSession(it.path, providers=[CUDA, CPU])
    policies = {name: Policy(it.path, name) for name in ("cpu", "cuda", "auto")}
    policies["fp16"] = Policy(half, "cuda")
    cpu_sizes = it.sizes_within(BATCH_SIZES, SLOWEST)
    for size in BATCH_SIZES:
        batch, state = it.batch(size), zeros(policies["cpu"].state, size)
        calls = {
            "torch": eager(it.twin.cuda(), batch, state, "cuda"),
            "torch graph": graphed(it.twin, batch, state),
            "plain": partial(plain.run, None, batch | state),
            **{name: partial(policy, batch) for name, policy in policies.items()},
        }
        if size not in cpu_sizes:
            del calls["cpu"]
        times = dict(zip(calls, race(list(calls.values()), 1), strict=True))
        best = min("cuda", "fp16", key=times.__getitem__)
        faster = min(times.get("cpu", times["cuda"]), times["cuda"])
        yield {
            "Policy": f"`{it.name}`",
            "Batch": str(size),
            **{name: duration(seconds) for name, seconds in times.items()},
            "Best": "fp32" if best == "cuda" else f"fp16, {agreement:.1%} alike",
            "CUDA graph": str(policies[best].uses_cuda_graph),
            "torch / best": f"{times['torch'] / times[best]:.2f}",
            "plain / best": f"{times['plain'] / times[best]:.2f}",
            "auto / faster": f"{times['auto'] / faster:.2f}",
        }


def rows(peers: Peers) -> Iterator[Row]:
    try:
        cuda.require_cuda()
    except PolicyError as error:
        raise UnavailableError(str(error)) from None
    if not torch.cuda.is_available():
        raise UnavailableError("There is a GPU, but this torch has no CUDA. Install one that has.")
    for it in map(subject, NAMES):
        with torch.inference_mode():
            yield from on_gpu(it)
