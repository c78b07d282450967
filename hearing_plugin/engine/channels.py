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

_BLIP = b"playsense/blip"
_CHANNEL = re.compile(rb"^(?!%b)(\S+) at \(([-\d., ]+)\)$" % _BLIP, re.MULTILINE)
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
    """What was playing on one tic, the newest first. Most tics need no closer look than this."""

    begun: bytes  # Lines for `channels`.
    listener: bytes
    going_on: bytes

    @property
    def was_stalled(self) -> bool:
        """In real time the engine's sounds stand still while an agent is late: blips pile up."""
        return _BLIP in self.going_on


def channels(lines: bytes, listener: bytes) -> list[tuple[bytes, bytes]]:
    """Return each sound's name, and its place as "x, height, y", or nothing if on the listener."""
    return [(name, b"" if at == listener else at) for name, at in _CHANNEL.findall(lines)]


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
        *lists, self._unfinished = (self._unfinished + printed).split(_END_OF_LIST)
        self._tics_unheard = 0 if lists else self._tics_unheard + tics
        if self._tics_unheard >= _PATIENCE_TICS:  # The map was changed in some other way.
            self._game.send_game_command("ps_list")
            self._tics_unheard = 0
        return list(map(_divide, lists))


def _divide(text: bytes) -> Listing:
    newer, blip, rest = text.partition(_BLIP + b" at (")
    listener, _, older = rest.partition(b")\n")
    return Listing(newer, listener, older) if blip else Listing(b"", b"", text)
