"""The source that a kernel can depend on: its module, and all that this imports of its package."""

import functools
import hashlib
import re
import sys
from pathlib import Path

# Parsing the files properly would add 50 ms to every start.
_IMPORT = re.compile(rb"^(?:from|import) ([\w.]+)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


@functools.cache
def digest_sources(module: str) -> str:
    """Return a digest that changes whenever what a kernel in `module` was compiled from does."""
    sources, waiting = {}, {module}
    while waiting:
        name = waiting.pop()
        sources[name], imported = _read(name)
        waiting |= imported - sources.keys()
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()


@functools.cache
def _read(module: str) -> tuple[bytes, set[str]]:
    """Return a loaded module's source, and the modules of its package that it imports."""
    source = Path(sys.modules[module].__file__ or "").read_bytes()
    names: set[str] = set()
    for parent, members in _IMPORT.findall(source):
        parent = parent.decode()
        children = {f"{parent}.{each.decode()}" for each in re.findall(rb"\w+", members)}
        is_all_modules = bool(children) and children <= sys.modules.keys()
        names |= children if is_all_modules else children | {parent}
    package = module.partition(".")[0]
    return source, {n for n in names if n.partition(".")[0] == package and n in sys.modules}
