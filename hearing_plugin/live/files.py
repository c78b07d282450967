"""Giving a game the config, WAD and map that a match names, as people type and save them."""

import os
from pathlib import Path

import vizdoom

from hearing_plugin.live.errors import MatchError
from hearing_plugin.live.scenario import bundled, maps_in, set_map
from hearing_plugin.live.settings import Match
from hearing_plugin.wads.archives import is_archive
from hearing_plugin.wads.loaded import loaded_files

MAX_CONFIG_BYTES = 2**20

_PATHS_IN_A_CONFIG = {
    "doom_game_path": ".wad",
    "doom_scenario_path": ".wad",
    "doom_config_path": "",
    "vizdoom_path": "",
}


def choose_files(game: vizdoom.DoomGame, match: Match) -> None:
    """Give a game the config, arguments, WAD and map that the match names."""
    if match.config is not None:
        load_config(game, find(match.config, ".cfg"))
    game.add_game_args(match.game_args)
    if match.wad is not None:
        wad = find(match.wad, ".wad")
        if not is_archive(wad):
            raise MatchError(f"{wad} is neither a WAD nor a PK3. Give one of those.")
        game.set_doom_scenario_path(str(wad))
        if (maps := maps_in(wad)) and game.get_doom_map().lower() not in maps:
            set_map(game, maps[0])
    if match.map is not None:
        set_map(game, match.map)
        _check_map(game)


def load_config(game: vizdoom.DoomGame, config: Path) -> None:
    """ViZDoom's own refuses a byte-order mark, and misreads absolute and Windows paths."""
    if config.stat().st_size > MAX_CONFIG_BYTES:
        raise MatchError(f"{config} is over {MAX_CONFIG_BYTES >> 20} MB. Give a ViZDoom .cfg file.")
    earlier = {name: getattr(game, f"get_{name}")() for name in _PATHS_IN_A_CONFIG}
    earlier_map = game.get_doom_map()
    for name in earlier:
        getattr(game, f"set_{name}")("")
    is_whole = game.set_config(config.read_text("utf-8-sig", "replace"))
    for name, suffix in _PATHS_IN_A_CONFIG.items():
        if given := getattr(game, f"get_{name}")():
            path = config.parent / given.replace("\\", "/")
            own = bundled(path.name) if name == "doom_game_path" else None
            given = str(_in_any_case(path, suffix) or own or path)
        getattr(game, f"set_{name}")(given or earlier[name])
    if not is_whole:
        raise MatchError(
            f"ViZDoom could not read all of {config}. Mend the lines named above, in UTF-8."
        )
    if game.get_doom_map() != earlier_map:
        set_map(game, game.get_doom_map())


def find(name: str | Path, suffix: str) -> Path:
    """Return the user's file or else ViZDoom's, whatever the letter case, with or without suffix.

    The path is absolute, since the engine takes one that begins with +, - or @ for a command.
    """
    # Path's own `expanduser` raises for a name such as ~old.wad, taking it for a user's.
    found = _in_any_case(Path(os.path.expanduser(name)).absolute(), suffix)  # noqa: PTH111
    if not (found := found or bundled(str(name)) or bundled(f"{name}{suffix}")):
        raise MatchError(f"There is no file {name}, and ViZDoom comes with no {suffix} so named.")
    return found


def _in_any_case(path: Path, suffix: str) -> Path | None:
    for spelling in (path, Path(f"{path}{suffix}")):
        files = [spelling] if spelling.is_file() else [*filter(Path.is_file, _alike(spelling))]
        if len(files) > 1:
            raise MatchError(f"{path} may be {files[0]} or {files[1]}. Give its exact name.")
        if files:
            return files[0]
    return None


def _alike(path: Path) -> list[Path]:
    """Return what exists at this absolute path, or else at those that differ only in case."""
    if path.exists():
        return [path]
    folders = filter(Path.is_dir, _alike(path.parent)) if path != path.parent else ()
    within = [each for folder in folders for each in (*folder.iterdir(), folder / "..")]
    return sorted(each for each in within if each.name.lower() == path.name.lower())


def _check_map(game: vizdoom.DoomGame) -> None:
    """For a map that it does not find, the engine would play another, and not say so."""
    if "-iwad" in game.get_game_args().split():
        return  # That overrules the WAD that it can be asked for.
    maps = [name for wad in reversed(loaded_files(game)) for name in maps_in(wad)]
    if game.get_doom_map().lower() not in maps:
        some = ", ".join(maps[:2])
        raise MatchError(f"The game has no map {game.get_doom_map()}. Give one such as {some}.")
