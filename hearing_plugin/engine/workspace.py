"""A temporary folder for an engine's files, which leaves no trace however the program ends."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Mapping
from pathlib import Path

import psutil
import vizdoom

from hearing_plugin.engine.process import find_engine, instance_of
from hearing_plugin.errors import HearingError

# The engine makes a folder `_vizdoom` wherever it runs, unless its settings have these sections.
_SECTIONS = [f"[{game}.AutoExec]" for game in ("Doom", "Heretic", "Hexen", "Strife", "Chex")]
_GLANCE_S = 0.002
_UNDERTAKER = Path(__file__).with_name("undertaker.py")


class Workspace:
    """If the program dies first, an undertaker removes it and ends any engine that uses it.

    Attributes:
        folder: It is made in `parent`, or else with the other temporary files.
        settings: The file that `keep_settings` writes, by which its engine can be found.
        undo: Takes anything else that `close` must undo. That is also called when this object goes.
    """

    def __init__(self, parent: str | None = None) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="playsense-", dir=parent)).absolute()
        self.settings = self.folder / "settings.ini"
        self.undo = contextlib.ExitStack()
        self._finalizer = weakref.finalize(self, _undo, self.undo, os.getpid())
        self._finalizer.atexit = False  # An engine may still be running: see the undertaker.
        self._undertaker = subprocess.Popen(
            [sys.executable, "-IS", _UNDERTAKER, self.folder, Path(psutil.__file__).parents[1]],
            bufsize=0,
            stdin=subprocess.PIPE,
            start_new_session=True,  # That spares it a signal to our whole group.
        )
        self.undo.enter_context(self._undertaker)
        self.undo.callback(self._undertaker.kill)
        self.undo.callback(shutil.rmtree, self.folder, ignore_errors=True)

    def close(self) -> None:
        """Remove the folder."""
        self._finalizer()

    def start(self, game: vizdoom.DoomGame) -> None:
        """Start a game whose settings are kept here."""
        has_ended = threading.Event()

        def watch() -> None:
            while not (self.note_engine() or has_ended.wait(_GLANCE_S)):
                pass

        threading.Thread(target=watch, daemon=True).start()
        try:
            game.init()
        finally:
            has_ended.set()

    def note_engine(self) -> bool:
        """Return whether an engine runs with these settings. If so, the undertaker is told its id.

        Otherwise it could not find the shared memory of an engine that is killed along with us.
        """
        if (engine := find_engine(str(self.settings))) is None:
            return False
        assert self._undertaker.stdin is not None
        with contextlib.suppress(psutil.Error, ValueError, OSError):
            self._undertaker.stdin.write(f"{instance_of(engine)}\n".encode())
        return True

    def keep_settings(
        self, game: vizdoom.DoomGame, sections: Mapping[str, Mapping[str, str]]
    ) -> None:
        """Give a game that has not started a settings file here: a copy of its own, and more.

        Text that goes in this way is never parsed as a console command.

        Args:
            sections: Values by name, for sections such as "ConsoleVariables" and "Player".
        """
        lines = list(_SECTIONS)
        for section, values in sections.items():
            lines.append(f"[Doom.{section}]")
            for name, value in values.items():
                if "\n" in value or "\r" in value:
                    raise HearingError(f"The engine cannot take the line break in {value!r}.")
                # On a line with its name, a value would be cut short and lose a last accent.
                end = self.folder.name
                lines += [f"{name}=<<<{end}", value, f">>>{end}"]
        own = Path(game.get_doom_config_path())
        text = os.fsencode("\n".join(["", *lines, ""]))
        self.settings.write_bytes((own.read_bytes() if own.is_file() else b"") + text)
        game.set_doom_config_path(str(self.settings))


def _undo(undo: contextlib.ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # A forked process has a copy, and the folder is not its own.
        undo.close()
