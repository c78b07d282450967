"""The map and the rules that a policy was trained on."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import vizdoom

from hearing_plugin.checks import check_range
from hearing_plugin.live.errors import MatchError
from hearing_plugin.wads.archives import entries


@dataclass(frozen=True)
class Scenario:
    """A single-player scenario. Its WAD is kept by name, since a path fits only one machine."""

    wad: str
    map: str = "map01"
    skill: int = 3
    start_tic: int = 1
    timeout: int = 0

    def __post_init__(self) -> None:
        for name in ("skill", "start_tic", "timeout"):
            check_range(f"The scenario's {name}", getattr(self, name), 0, 2**31 - 1, MatchError)
        if not (isinstance(self.wad, str) and isinstance(self.map, str)):
            raise MatchError("The scenario's wad and map must be names.")

    @classmethod
    def of(cls, game: vizdoom.DoomGame) -> Self | None:
        """Describe a running game, unless it is a multiplayer one."""
        if game.is_multiplayer_game():
            return None
        times = game.get_episode_start_time(), game.get_episode_timeout()
        return cls(wad_name(game), game.get_doom_map(), game.get_doom_skill(), *times)

    def apply(self, game: vizdoom.DoomGame) -> None:
        """Set up a game that has not started, if ViZDoom comes with the WAD."""
        config = bundled(f"{Path(self.wad).stem}.cfg")
        if config is None or bundled(self.wad) is None:
            raise MatchError(
                f"The agent was trained on {self.wad}, which ViZDoom does not come with.\n"
                "Say where to play, with --config or --wad."
            )
        game.load_config(str(config))  # For its rewards.
        set_map(game, self.map)
        game.set_doom_skill(self.skill)
        game.set_episode_start_time(self.start_tic)
        game.set_episode_timeout(self.timeout)


def wad_name(game: vizdoom.DoomGame) -> str:
    """Return the name of the file that holds a game's maps."""
    return Path(game.get_doom_scenario_path() or game.get_doom_game_path() or "freedoom2.wad").name


def bundled(name: str) -> Path | None:
    """Return the config or WAD of this name that comes with ViZDoom."""
    folders = Path(vizdoom.scenarios_path), Path(vizdoom.install_path)
    files = {file.name.lower(): file for folder in folders for file in folder.iterdir()}
    return files.get(name.lower())


def maps_in(wad: Path) -> list[str]:
    """Return the names of the maps in a WAD or a PK3, in lower case."""
    lumps = [entry.path for entry in entries(wad)]
    marked = [name for name, after in itertools.pairwise(lumps) if after in ("things", "textmap")]
    return marked + [Path(name).stem for name in lumps if name.startswith("maps/")]


def set_map(game: vizdoom.DoomGame, name: str) -> None:
    """Choose a map, whose name goes to the engine's console."""
    if not re.fullmatch(r"\w{1,8}", name, re.ASCII):
        raise MatchError(f"{name!r} is no map's name. Give one such as map01 or E1M1.")
    game.set_doom_map(name)
