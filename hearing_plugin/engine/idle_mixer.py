"""Running the engine's mixer as cheaply as it can be, when only its list of sounds is wanted."""

import os
import shlex
from pathlib import Path

import vizdoom

from hearing_plugin.engine.additions import Additions

_OPENAL_SETTINGS = """[general]
resampler = point
output-limiter = false
dither = false
"""

# OpenAL takes settings only from its environment, which ViZDoom cannot set for one engine. The
# script leaves alone a game whose audio was set up afterwards, since somebody wants to hear that.
_LAUNCHER = """#!/bin/sh
case "$*" in *"+viz_samp_freq 11025 +viz_audio_tics 1 "*)
  ALSOFT_CONF={settings} exec {engine} "$@" -nomusic +viz_reset_audio_on_map_change 0
esac
exec {engine} "$@"
"""


def make_cheap(additions: Additions) -> None:
    """Set up the audio of a game that has not started, and that had none."""
    game, folder = additions.game, additions.folder
    additions.undo.callback(game.set_audio_buffer_enabled, False)
    rate = getattr(vizdoom.SamplingRate, f"SR_{game.get_audio_sampling_rate()}")
    additions.undo.callback(game.set_audio_sampling_rate, rate)
    additions.undo.callback(game.set_audio_buffer_size, game.get_audio_buffer_size())
    game.set_audio_sampling_rate(vizdoom.SamplingRate.SR_11025)
    game.set_audio_buffer_size(1)

    own = game.get_vizdoom_path()
    engine = Path(own or Path(vizdoom.install_path, "vizdoom")).absolute()
    settings, launcher = folder / "alsoft.conf", folder / "vizdoom"
    settings.write_text(_OPENAL_SETTINGS)
    script = _LAUNCHER.format(settings=settings, engine=shlex.quote(str(engine)))
    launcher.write_bytes(os.fsencode(script))
    launcher.chmod(0o700)
    if os.name == "posix" and os.access(launcher, os.X_OK):  # A folder can forbid programs.
        game.set_vizdoom_path(str(launcher))
        additions.undo.callback(game.set_vizdoom_path, own)
