"""The classes of actor that a game's files define."""

import re

from hearing_plugin.wads.loaded import Lumps

_ACTOR = re.compile(r"\bactor\s+([\w.-]+)", re.IGNORECASE)
_INCLUDE = re.compile(r'#include\s+"?([^"\s]+)', re.IGNORECASE)


def actor_classes(lumps: Lumps) -> set[str]:
    """Return the names in every DECORATE lump, and in all that those include."""
    waiting = lumps.all_called("decorate")
    names: set[str] = set()
    included: set[str] = set()
    while waiting:
        text = waiting.pop().read().decode("latin-1")
        names.update(_ACTOR.findall(text))
        for path in set(_INCLUDE.findall(text)) - included:
            included.add(path)
            waiting.extend(filter(None, [lumps.get(path)]))
    return names
