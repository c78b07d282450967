"""The engine's settings file, which it would otherwise leave in the user's folder."""

import os
from collections.abc import Mapping
from pathlib import Path

import vizdoom

from hearing_plugin.errors import HearingError

# The engine makes a folder `_vizdoom` wherever it runs, unless its settings have these sections.
_SECTIONS = [f"[{game}.AutoExec]" for game in ("Doom", "Heretic", "Hexen", "Strife", "Chex")]
_MAX_LINE_BYTES = 250  # The engine reads 255 bytes of a line.


def keep_settings_in(
    folder: Path, game: vizdoom.DoomGame, sections: Mapping[str, Mapping[str, str]]
) -> None:
    """Give a game that has not started a settings file in `folder`: a copy of its own, and more.

    Text that goes in this way is never parsed as a console command, and may hold spaces.

    Args:
        sections: Values by name, for sections such as "ConsoleVariables" and "Player".
    """
    lines = list(_SECTIONS)
    for section, values in sections.items():
        lines += [f"[Doom.{section}]", *(f"{name}={value}" for name, value in values.items())]
    for line in lines:
        if len(os.fsencode(line)) > _MAX_LINE_BYTES:
            raise HearingError(f"{line} is too long for the engine. Shorten TMPDIR.")
    own = Path(game.get_doom_config_path())
    path = folder / "settings.ini"
    path.write_bytes((own.read_bytes() if own.is_file() else b"") + b"\n")
    with path.open("ab") as file:
        file.writelines(os.fsencode(f"{line}\n") for line in lines)
    game.set_doom_config_path(str(path))
