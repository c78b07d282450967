"""OpenAL, which the engine needs in order to play any sound of its own."""

import ctypes
import os
import sys
from pathlib import Path

import vizdoom

from hearing_plugin.errors import HearingError

REMEDY = (
    "Install it with `apt install libopenal1`, `dnf install openal-soft` or "
    "`conda install -c conda-forge openal-soft`."
)
_LIBRARY = "libopenal.so.1"


def is_installed() -> bool:
    """Whether an engine that starts now will find OpenAL. ViZDoom brings its own off Linux."""
    if sys.platform != "linux":
        return True
    # This process read the variable when it started, but the engine will read it as it is now.
    folders = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    if any(Path(folder, _LIBRARY).is_file() for folder in folders if folder):
        return True
    try:
        ctypes.CDLL(_LIBRARY)
    except OSError:
        return False
    return True


def switch_on(game: vizdoom.DoomGame, option: str) -> None:
    """Have a game that has not started play its sounds into its buffer, for the named option."""
    if not is_installed():
        raise HearingError(f"{option} needs OpenAL, which was not found.\n{REMEDY}")
    if silencers := {"-nosound", "-nosfx"}.intersection(game.get_game_args().split()):
        raise HearingError(f"{option} needs the game's sounds. Remove {silencers.pop()}.")
    game.set_audio_buffer_enabled(True)
    switch_effects_off(game)


def switch_effects_off(game: vizdoom.DoomGame) -> None:
    """With its effects on, OpenAL Soft 1.19 aborts an engine that plays any sound."""
    game.add_game_args("+snd_efx 0")
