"""`playsense policy ...`"""

import functools
import itertools
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from tyro.conf import Positional, arg

from playsense.cli.arguments import PolicyArgument, reserved
from playsense.cli.command import Command, Report, table
from playsense.policies import locate
from playsense.ranges import require_within

MAX_BATCH_SIZE = 4096
MAX_SECONDS = 3600


@dataclass(frozen=True, kw_only=True)
class Export(Command):
    """Write the policy of a DQN run from its latest checkpoint, finished or not."""

    run_folder: Positional[Annotated[Path, arg(metavar="RUN_FOLDER")]]
    """The folder that `doom train --out` named."""
    out: Path | None = None
    """The file to write. By default, the run's own policy.onnx, or policy-fp16.onnx."""
    fp16: bool = False
    """Halve the precision, for a GPU, and report how often the action stays the same."""
    overwrite: bool = False
    """Replace the --out file if there is one."""

    def run(self) -> Report:
        # A run's own policies are made from the rest of it, which nothing may replace.
        inputs = (file for file in self.run_folder.glob("*") if file.suffix != ".onnx")
        with reserved("--out", self.out, self.overwrite, inputs):
            from onnx_policy import Policy
            from playsense.doom.runs import export_run

            path = export_run(self.run_folder, self.out, self.fp16)
        metadata = Policy(path, "cpu").metadata
        data = {"policy": str(path), "steps": metadata["training"]["steps"]}
        data |= metadata.get("fp16", {})
        return Report(data, table(list(data.items())))


@dataclass(frozen=True, kw_only=True)
class Inspect(Command):
    """Show a policy's inputs, outputs, game set-up and training. --json adds test vectors."""

    policy: PolicyArgument
    """A policy file, or a shipped name."""

    def run(self) -> Report:
        path = locate(self.policy)

        from onnx_policy import Policy
        from onnx_policy.description import describe

        policy = Policy(path, "cpu")
        roles = {
            "input": policy.inputs,
            "state": policy.state,
            "noise": policy.noise,
            "output": policy.outputs,
        }
        tensors = [
            (role, _shown(name), _shown(str(spec)))
            for role in roles
            for name, spec in roles[role].items()
        ]
        text = f"{table(tensors)}\n\n{table(list(_flattened(policy.metadata)))}"
        return Report(describe(policy) if self.json else {}, text)


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, dict) and not prefix:
            yield from _flattened(value, f"{key}.")
        elif value not in (None, [], {}):
            yield _shown(prefix + key), _shown(value, 1000)


def _shown(value: Any, most: int = 80) -> str:
    """A stranger's file may hold a terminal's control codes, which JSON escapes."""
    text = value if isinstance(value, str) and value.isprintable() else json.dumps(value)
    return text if len(text) <= most else f"{text[:most]}..."


@dataclass(frozen=True, kw_only=True)
class Bench(Command):
    """Time a policy by device and batch size, from arrays on the host to arrays on the host."""

    policy: PolicyArgument
    """A policy file, or a shipped name."""
    device: Literal["cpu", "cuda", "auto"] | None = None
    """By default, the CPU, and CUDA if it works."""
    batch_sizes: tuple[int, ...] = (1, 11, 64, 256)
    """How many players decide in one call."""
    seconds: float = 1.0
    """The time to spend on each row."""
    threads: int = 1
    """How many to compute with on the CPU."""

    def run(self) -> Report:
        require_within("--threads", self.threads, 1)
        require_within("--seconds", self.seconds, 0, MAX_SECONDS)
        for size in self.batch_sizes or [0]:
            require_within("--batch-sizes", size, 1, MAX_BATCH_SIZE)
        path = locate(self.policy)

        import numpy as np
        from tqdm import tqdm

        from onnx_policy import Policy, PolicyError
        from onnx_policy.tensors import random_batch
        from onnx_policy.timing import durations

        policies, note = [Policy(path, self.device or "cpu", threads=self.threads)], ""
        if self.device is None:
            try:
                policies.append(Policy(path, "cuda"))
            except PolicyError as error:
                note = "\n\n" + str(error).partition("\n")[0]
        rows = []
        cases = list(itertools.product(policies, self.batch_sizes))
        for policy, size in tqdm(cases, desc="Timing", leave=False, disable=None):
            call = functools.partial(policy, random_batch(policy.inputs, size))
            microseconds = durations(call, self.seconds) * 1e6
            if policy.graph_obstacle:
                note = f"\n\nThere is no CUDA graph at batch size {size}: {policy.graph_obstacle}"
            rows.append(
                {
                    "device": policy.device,
                    "cuda_graph": policy.uses_cuda_graph,
                    "batch_size": size,
                    "median_us": round(np.median(microseconds), 1),
                    "p99_us": round(np.percentile(microseconds, 99), 1),
                    "calls": len(microseconds),
                }
            )
        heading = ("device", "CUDA graph", "batch", "median µs", "99th percentile µs", "calls")
        text = table([heading, *(list(row.values()) for row in rows)])
        return Report({"rows": rows}, text + note)


COMMANDS = {"export": Export, "inspect": Inspect, "bench": Bench}
