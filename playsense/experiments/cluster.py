"""Carrying runs out on a Ray cluster. Files travel as bytes, so it needs no shared disk."""

import contextlib
import hashlib
import logging
import pickle
import socket
import tempfile
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ray

from onnx_policy.files import replacing
from playsense.errors import OUR_PACKAGES, UsageError
from playsense.experiments.run import ENVIRONMENT, Run, attempt, with_files
from playsense.experiments.store import Slot

RETRIES = 3  # Of a run whose worker or node dies. It starts afresh.
_PORTS = {"": 6379, "ray": 10001}  # Ray's defaults: the cluster's own, and that of its client.
_SAME_EVERYWHERE = "Every node needs the Python, the Ray and the playsense[train] that are here."
_logger = logging.getLogger(__name__)

Outcome = tuple[dict[str, Any], dict[str, bytes]]
"""A run's result, and the files that it left."""


def on_ray(slots: Sequence[Slot], address: str, jobs: int) -> Generator[Slot]:
    """Yield each slot as its run is finished and its files have come back."""

    # Ray sends a nested function whole, so that a node without playsense can still say so.
    def work(job: bytes, *contents: bytes) -> Any:
        return pickle.loads(job)(*contents)

    with _connected(address):
        options = {"num_cpus": 1, "max_retries": RETRIES, "runtime_env": {"env_vars": ENVIRONMENT}}
        remote = ray.remote(work).options(**options)
        waiting, uploads = deque(slots), dict[Path, Any]()
        pending: dict[Any, Slot] = {}
        failures: list[BaseException] = []
        while waiting or pending:
            while waiting and len(pending) < jobs:
                job = _Job((slot := waiting.popleft()).run)
                uploads |= {p: ray.put(p.read_bytes()) for p in job.inputs if p not in uploads}
                pending[remote.remote(pickle.dumps(job), *map(uploads.get, job.inputs))] = slot
            try:
                ready, _ = ray.wait(list(pending), timeout=1)  # With none, no signal gets through.
            except KeyboardInterrupt as interruption:
                if failures:
                    raise
                _logger.warning(
                    "Finishing the %d runs under way. Ctrl-C again loses them.", len(pending)
                )
                ready, failures, waiting = [], [interruption], deque()
            for done in ready:
                try:
                    yield _bring_home(pending.pop(done), done)
                except Exception as error:  # Those under way go on, as they could not be resumed.
                    failures.append(error)
                    waiting.clear()
        if failures:
            raise failures[0]


class _Job:
    """A run, as it is done on a node. It is called with the contents of its inputs."""

    def __init__(self, run: Run) -> None:
        self._run, self._source = run, _source_digest()
        self.inputs: list[Path] = []
        with_files(run, self._note)

    def __call__(self, *contents: bytes) -> Outcome:
        if self._source != _source_digest():
            raise UsageError(f"{socket.gethostname()} has another playsense.\n{_SAME_EVERYWHERE}")
        with tempfile.TemporaryDirectory(prefix="playsense-") as scratch:
            # Files keep their names and their neighbours, which some formats go by.
            parents = [path.parent for path in self.inputs]
            copies = {p: Path(scratch, str(parents.index(p.parent)), p.name) for p in self.inputs}
            for path, content in zip(self.inputs, contents, strict=True):
                copies[path].parent.mkdir(exist_ok=True)
                copies[path].write_bytes(content)
            (folder := Path(scratch, "run")).mkdir()
            result = attempt(with_files(self._run, copies.__getitem__), folder)
            left = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
            kept = left.keys() - self._run.TEMPORARY
            return result, {name: left[name].read_bytes() for name in kept}

    def _note(self, path: Path) -> Path:
        self.inputs.append(path)
        return path


def _bring_home(slot: Slot, done: Any) -> Slot:
    try:
        result, files = ray.get(done)
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, ImportError):
            raise UsageError(f"A Ray worker failed: {error.cause}.\n{_SAME_EVERYWHERE}") from error
        raise error.cause from error
    except ray.exceptions.RayError as error:
        raise UsageError(
            f"Ray gave up on {slot.run.name}: {str(error).strip().splitlines()[0]}\n"
            "Check the cluster, and run the command again. Finished runs are kept."
        ) from error
    with slot.lock():
        if not slot.is_finished:
            for name, content in files.items():
                with replacing(slot.folder / name) as draft:
                    draft.write_bytes(content)
            slot.finish(result)
    return slot


@contextlib.contextmanager
def _connected(address: str) -> Iterator[None]:
    try:
        ray.init(_reachable(address), logging_level=logging.ERROR, log_to_driver=False)
    except ray.exceptions.AuthenticationError as error:
        raise UsageError(
            f"The Ray cluster at {address} wants its token, and got none or another.\n"
            "Set RAY_AUTH_MODE=token, and RAY_AUTH_TOKEN to what `ray get-auth-token` says there."
        ) from error
    except RuntimeError as error:  # Above all, for another version of Ray or of Python.
        reason = " ".join(str(error).split())
        raise UsageError(f"Ray cannot join {address}: {reason}\n{_SAME_EVERYWHERE}") from error
    except (OSError, ValueError) as error:
        raise UsageError(
            f"No Ray cluster answered at {address}: {str(error).strip().splitlines()[0]}\n"
            "Give HOST:PORT on one of its nodes, or ray://HOST from elsewhere."
        ) from error
    try:
        yield
    finally:
        ray.shutdown()


def _reachable(address: str) -> str:
    """Return the address with its port. Ray itself would take minutes to give up on it."""
    if address == "auto":
        return address
    parts = urlsplit(address if "://" in address else f"//{address}")
    if parts.scheme not in _PORTS or not parts.hostname:
        raise ValueError("that is not the address of one.")
    port = parts.port or _PORTS[parts.scheme]
    socket.create_connection((parts.hostname, port), timeout=5).close()
    return address if parts.port else f"{address}:{port}"


def _source_digest() -> str:
    """Of our code and the maps. Those lie within `hearing_plugin` only once they are installed."""
    maps, *packages = (
        Path(str(resources.files(name))) for name in ("hearing_plugin.maps", *sorted(OUR_PACKAGES))
    )
    code = [path for each in packages for path in sorted(each.rglob("*.py")) if path.parent != maps]
    files = *code, *sorted(maps.glob("*.*"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
