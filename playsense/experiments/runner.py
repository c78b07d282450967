"""Carrying out the runs that are not finished yet."""

import contextlib
import sys
from collections.abc import Iterable, Sequence

import psutil
from tqdm import tqdm

from playsense.experiments.processes import in_processes
from playsense.experiments.run import Run
from playsense.experiments.settings import Workplace
from playsense.experiments.store import AnyRun, Finished, Slot


def carry_out(runs: Sequence[AnyRun], where: Workplace) -> list[Finished[AnyRun]]:
    """Return the result of each run, in order, after doing those that have none."""
    slots = [Slot.of(run, where.out) for run in runs]
    if to_do := _unfinished(slots):
        if where.ray is not None:
            from playsense.experiments.cluster import on_ray

            work = on_ray(to_do, where.ray, where.jobs or len(to_do))
        else:
            work = in_processes(to_do, _jobs(where, len(to_do)))
        with contextlib.closing(work):
            for _ in tqdm(work, "Running", len(to_do), unit="run", leave=False, disable=None):
                pass
    return [slot.read() for slot in slots]


def finished_among(runs: Iterable[AnyRun], where: Workplace) -> list[Finished[AnyRun]]:
    """Return the results that there are already."""
    slots = (Slot.of(run, where.out) for run in runs)
    return [slot.read() for slot in slots if slot.is_finished]


def announce(runs: Sequence[Run], where: Workplace) -> None:
    """Say how long the runs will take."""
    to_do = _unfinished(Slot.of(run, where.out) for run in runs)
    seconds = [slot.run.expected_seconds for slot in to_do]
    total = sum(seconds)
    if not seconds:
        return
    words = (
        f"{len(seconds)} of {len(runs)} runs are still to do. Expect {_about(total)} of one core"
    )
    if where.ray is not None:
        words += ", shared among the cluster's"
    elif (jobs := _jobs(where, len(seconds))) > 1:
        words += f", or {_about(max(total / jobs, *seconds))} on {jobs}"
    print(f"{words}.\nFinished runs are kept in {where.out}.", file=sys.stderr)


def _unfinished(slots: Iterable[Slot]) -> list[Slot]:
    return list({slot.folder: slot for slot in slots if not slot.is_finished}.values())


def _jobs(where: Workplace, runs: int) -> int:
    process = psutil.Process()
    allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else None
    return min(runs, where.jobs or allowed or psutil.cpu_count() or 1)


def _about(seconds: float) -> str:
    """
    >>> _about(20), _about(1200), _about(90_000)
    ('about 20 s', 'about 20 minutes', 'about 25.0 hours')
    """
    if seconds < 100:
        return f"about {seconds:.0f} s"
    return (
        f"about {seconds / 60:.0f} minutes"
        if seconds < 6000
        else f"about {seconds / 3600:.1f} hours"
    )
