"""Having the engine list the sounds that it is playing, on every tic.

Its list names no owner and no age, so a gun that fires again looks like one long shot. But the
newest sound comes first. After each list the engine is made to play a silent blip, and whatever
stands before that blip in the next list has just begun. The blip also says where the player is.
"""

import re
from typing import NamedTuple

import vizdoom

from hearing_plugin import openal
from hearing_plugin.engine.console import Console
from hearing_plugin.wads.archives import pack_wad
from hearing_plugin.wads.sounds import pack_dmx

Channel = tuple[bytes, bytes]
"""A sound's name, and its place as the engine prints it: "x, height, y"."""

_BLIP = b"playsense/blip"
_LINE = re.compile(rb"^(?:(\S+) at \(([-\d., ]+)\)|\d+ sounds playing)$", re.MULTILINE)
_END_OF_LIST = b" sounds playing\n"
_PATIENCE_TICS = 3

# Aliases from a KEYCONF lump, unlike others, are not saved in the user's settings.
_ALIASES = {
    "ps_hush": "set ps_notes $viz_notifications; set ps_shown $show_messages; "
    "viz_notifications 0; show_messages 0",
    "ps_unhush": "show_messages $ps_shown; viz_notifications $ps_notes",
    "ps_list": f"ps_hush; listsoundchannels; ps_unhush; playsound {_BLIP.decode()}; ps_watch",
    "ps_watch": "wait; ps_list",
    # Loading a map cancels a `wait`, and the engine has no hook for that. These two stand in.
    # ViZDoom sets this variable at the end of `new_episode`, and an alias goes before a variable.
    "viz_override_player": "set viz_override_player %1; ps_watch",
    # The argument +"warp" is put off until the first map has loaded, and loses a quote on the way.
    'warp\\"': "ps_watch",
}


class Listing(NamedTuple):
    """What was playing on one tic, the newest first."""

    begun: list[Channel]
    going_on: list[Channel]
    listener: bytes | None
    was_stalled: bool  # In real time, the engine's sounds stand still while an agent is late.


class ChannelWatch:
    """Sets a game that has not started to list its sounds in `console`."""

    def __init__(self, game: vizdoom.DoomGame, console: Console) -> None:
        if not game.is_audio_buffer_enabled():  # Nobody will hear its mix, so make that cheap.
            game.set_audio_sampling_rate(vizdoom.SamplingRate.SR_11025)
            game.set_audio_buffer_size(1)
            game.add_game_args("-nomusic +viz_reset_audio_on_map_change 0")
        openal.switch_on(game, "game_sounds=True")
        aliases = "".join(f'alias "{name}" "{body}"\n' for name, body in _ALIASES.items())
        lumps = [
            ("KEYCONF", aliases.encode()),
            ("SNDINFO", _BLIP + b" PSBLIP\n"),
            ("PSBLIP", pack_dmx(b"\x80" * 16, 11_025)),
        ]
        (wad := console.folder / "watch.wad").write_bytes(pack_wad(lumps))
        # The engine puts off only one warp, and the user's comes first.
        start = "" if "+warp" in game.get_game_args().split() else '+"warp"'
        game.add_game_args(f"-file {wad} {start}")
        self._game = game
        self._unfinished = b""
        self._tics_unheard = 0

    def listings(self, printed: bytes, tics: int) -> list[Listing]:
        """Return the lists in what the console has printed over the last `tics`."""
        text, end, self._unfinished = (self._unfinished + printed).rpartition(_END_OF_LIST)
        listings, channels = [], []
        for channel in _LINE.findall(text + end):
            if channel[0]:
                channels.append(channel)
            else:
                listings.append(_divide(channels))
                channels = []

        self._tics_unheard = 0 if listings else self._tics_unheard + tics
        if self._tics_unheard >= _PATIENCE_TICS:  # The map was changed in some other way.
            self._game.send_game_command("ps_list")
            self._tics_unheard = 0
        return listings


def _divide(channels: list[Channel]) -> Listing:
    names = [name for name, _ in channels]
    if _BLIP not in names:
        return Listing([], channels, None, False)
    blip = names.index(_BLIP)
    older = [channel for channel in channels[blip:] if channel[0] != _BLIP]
    return Listing(channels[:blip], older, channels[blip][1], names.count(_BLIP) > 1)
