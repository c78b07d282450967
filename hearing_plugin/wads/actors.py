"""The classes of actor that a game's files define."""

import re

from hearing_plugin.wads.loaded import Lumps, Scripts

MAX_DECORATE_BYTES = 2**26

_ACTOR = re.compile(r"\bactor\s+([\w.-]+)", re.IGNORECASE)
_INCLUDE = re.compile(r'#include\s+"?([^"\s]+)', re.IGNORECASE)


def actor_classes(lumps: Lumps) -> set[str]:
    """Return the names in every DECORATE lump, and in all that those include."""
    scripts = Scripts(lumps, "decorate", MAX_DECORATE_BYTES)
    waiting = list(scripts)
    names: set[str] = set()
    included: set[str] = set()
    while waiting:
        text = waiting.pop().decode("latin-1")
        names.update(_ACTOR.findall(text))
        for path in set(map(str.lower, _INCLUDE.findall(text))) - included:
            included.add(path)
            waiting.append(scripts.include(path))
    return names
