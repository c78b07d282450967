"""The shape of the screen, and what is drawn on it."""

from collections.abc import Collection

import numpy as np
import vizdoom
from numpy.typing import NDArray

from hearing_plugin.engine.process import find_engine

RENDER_FLAGS = {
    "hud": "set_render_hud",
    "minimal_hud": "set_render_minimal_hud",
    "weapon": "set_render_weapon",
    "crosshair": "set_render_crosshair",
    "decals": "set_render_decals",
    "particles": "set_render_particles",
    "effects_sprites": "set_render_effects_sprites",
    "messages": "set_render_messages",
    "automap_rotate": "set_automap_rotate",
    "automap_textures": "set_automap_render_textures",
    "automap_sprites": "set_automap_render_objects_as_sprites",
    "corpses": "set_render_corpses",
    "screen_flashes": "set_render_screen_flashes",
}
"""Each with its setter, in the order of the bits of the engine's `viz_render_mode`."""


def shape(resolution: str, screen_format: str) -> tuple[int, ...]:
    """Return the shape of the "screen" observation.

    >>> shape("RES_160X120", "GRAY8"), shape("RES_160X120", "CRCGCB")
    ((120, 160, 1), (3, 120, 160))
    """
    width, height = map(int, resolution.removeprefix("RES_").split("X"))
    if screen_format in ("CRCGCB", "CBCGCR"):
        return 3, height, width
    return height, width, {"32": 4, "24": 3}.get(screen_format[-2:], 1)


def guess(screen_shape: tuple[int, ...]) -> dict[str, str]:
    """Return the usual resolution and format for a screen of this shape, if there are any."""
    for resolution in vizdoom.ScreenResolution.__members__:
        for screen_format in ("RGB24", "GRAY8", "CRCGCB"):
            if shape(resolution, screen_format) == screen_shape[-3:]:
                return {"resolution": resolution, "screen_format": screen_format}
    return {}


def to_rgb(buffer: NDArray[np.uint8], screen_format: str) -> NDArray[np.uint8]:
    """Return a screen buffer as (height, width, 3). Palette indices come out as greys."""
    if buffer.ndim == 2:
        return np.stack([buffer] * 3, axis=-1)
    if screen_format.startswith("C"):
        buffer, screen_format = np.moveaxis(buffer, 0, -1), screen_format.replace("C", "")
    return buffer[..., [screen_format.index(colour) for colour in "RGB"]]


def rendered_by(game: vizdoom.DoomGame) -> list[str]:
    """Return what a running game was started to draw."""
    mode = _started_with(game, "+viz_render_mode")
    return [name for bit, name in enumerate(RENDER_FLAGS) if mode >> bit & 1]


def automap_mode(game: vizdoom.DoomGame) -> str:
    """Return the name of the `AutomapMode` that a running game was started with."""
    return vizdoom.AutomapMode(_started_with(game, "+viz_automap_mode")).name


def render_only(game: vizdoom.DoomGame, names: Collection[str]) -> None:
    """Make a game draw these, and none of the other `RENDER_FLAGS`."""
    for name, setter in RENDER_FLAGS.items():
        getattr(game, setter)(name in names)


def _started_with(game: vizdoom.DoomGame, option: str) -> int:
    """ViZDoom has no getters for these settings, but puts them on the engine's command line."""
    engine = find_engine(game.get_instance_id())
    assert engine is not None, "the game is running"
    arguments = engine.cmdline()
    return int(arguments[arguments.index(option) + 1]) if option in arguments else 0
