"""Having the engine list the sounds that it is playing, on every tic.

Its list names no owner and no age, so a gun that fires again looks like one long shot. But the
newest sound comes first. After each list the engine is made to play a silent blip, and whatever
stands before that blip in the next list has just begun. The blip also says where the player is.
"""

import re
from typing import NamedTuple

from hearing_plugin import openal
from hearing_plugin.engine import idle_mixer
from hearing_plugin.engine.additions import Additions
from hearing_plugin.errors import switched_off
from hearing_plugin.wads.archives import pack_wad
from hearing_plugin.wads.sounds import pack_dmx

_BLIP = b"playsense/blip"
_NUMBER = rb"-?\d{1,5}\.\d+"
# What players say is printed too, after a colon.
_CHANNEL = re.compile(
    rb"^(?!%b)([^:\n]+) at \((%b, %b, %b)\)$" % (_BLIP, *[_NUMBER] * 3), re.MULTILINE
)
_END_OF_LIST = b" sounds playing\n"
_PATIENCE_TICS = 4

# Aliases from a KEYCONF lump, unlike others, are not saved in the user's settings.
_ALIASES = {
    "ps_watch": f"wait; ps_list; playsound {_BLIP.decode()}; ps_watch",
    # The list must reach neither the user's notifications buffer nor the messages on the screen.
    "ps_list": "test $viz_notifications ps_unnoted ps_unseen",
    "ps_unnoted": "viz_notifications 0; ps_unseen; viz_notifications 1",
    "ps_unseen": "test $show_messages ps_unshown listsoundchannels",
    "ps_unshown": "show_messages 0; listsoundchannels; show_messages 1",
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
    """Sets a game that has not started to list its sounds on its console."""

    def __init__(self, additions: Additions) -> None:
        self._game = additions.game
        was_silent = not self._game.is_audio_buffer_enabled()
        openal.switch_on(self._game, "game_sounds=True")
        if was_silent:
            idle_mixer.make_cheap(additions)
        aliases = "".join(f'alias "{name}" "{body}"\n' for name, body in _ALIASES.items())
        lumps = [
            ("KEYCONF", aliases.encode()),
            ("SNDINFO", _BLIP + b" PSBLIP\n"),
            ("PSBLIP", pack_dmx(b"\x80" * 16, 11_025)),
        ]
        (wad := additions.folder / "watch.wad").write_bytes(pack_wad(lumps))
        additions.add_arguments(f"-file {wad}")
        if not additions.has_argument("+warp"):  # The engine puts off only one.
            additions.add_arguments('+"warp"')
        self._unfinished = b""
        self._tics_unheard = 0

    def listings(self, printed: bytes, tics: int) -> list[Listing]:
        """Return the lists in what the console has printed over the last `tics`."""
        if not self._game.is_audio_buffer_enabled():
            raise switched_off("audio buffer")
        *lists, self._unfinished = (self._unfinished + printed).split(_END_OF_LIST)
        self._tics_unheard = 0 if lists else self._tics_unheard + tics
        if self._tics_unheard >= _PATIENCE_TICS:  # The map was changed in some other way.
            self._game.send_game_command("ps_watch")
            self._tics_unheard = 0
        return list(map(_divide, lists))


def _divide(text: bytes) -> Listing:
    newer, blip, rest = text.partition(_BLIP + b" at (")
    listener, _, older = rest.partition(b")\n")
    return Listing(newer, listener, older) if blip else Listing(b"", b"", text)
