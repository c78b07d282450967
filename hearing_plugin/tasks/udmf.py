"""Writing polygons as a map that the engine loads: UDMF text in a WAD, with no nodes."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from hearing_plugin.wads.archives import pack_wad

Vertex = tuple[int, int]
Lump = tuple[str, bytes]

PLAYER_START = 1


class Room(NamedTuple):
    """A sector. An edge that two rooms share, end to end, is open; any other is a wall."""

    outline: Sequence[Vertex]  # Clockwise, with y pointing north.
    wall_texture: str = "STARTAN2"
    floor: int = 0
    ceiling: int = 128


class Thing(NamedTuple):
    """An actor, by its editor number."""

    type: int
    x: float
    y: float
    angle: int = 0


def map_wad(rooms: Sequence[Room], things: Iterable[Thing], *others: Lump) -> bytes:
    """Return a WAD that holds one map, MAP01, and any other lumps."""
    blocks = ['namespace = "zdoom";', *_geometry(rooms), *map(_thing, things)]
    text = "\n".join(blocks).encode()
    return pack_wad([("MAP01", b""), ("TEXTMAP", text), ("ENDMAP", b""), *others])


def walls_of(rooms: Sequence[Room]) -> list[tuple[int, int, int, int]]:
    """Return x1, y1, x2, y2 of each edge that only one room has."""
    edges = dict.fromkeys(edge for room in rooms for edge in _edges(room))
    return [(*start, *end) for start, end in edges if (end, start) not in edges]


def _edges(room: Room) -> Iterable[tuple[Vertex, Vertex]]:
    """Return the start and end of each edge. The room is on its right."""
    return pairwise([*room.outline, room.outline[0]])


def _geometry(rooms: Sequence[Room]) -> Iterable[str]:
    vertices = dict.fromkeys(vertex for room in rooms for vertex in room.outline)
    vertex_index = {vertex: index for index, vertex in enumerate(vertices)}
    for x, y in vertices:
        yield f"vertex {{ x = {x}.0; y = {y}.0; }}"

    sides = (edge for room in rooms for edge in _edges(room))
    side_index = {edge: index for index, edge in enumerate(sides)}
    for index, room in enumerate(rooms):
        yield (
            f"sector {{ heightfloor = {room.floor}; heightceiling = {room.ceiling}; "
            'texturefloor = "FLOOR0_1"; textureceiling = "CEIL3_5"; lightlevel = 208; }'
        )
        for start, end in _edges(room):
            front, back = side_index[start, end], side_index.get((end, start))
            ends = f"v1 = {vertex_index[start]}; v2 = {vertex_index[end]}; sidefront = {front};"
            parts = ["middle"] if back is None else ["top", "bottom"]
            textures = " ".join(f'texture{part} = "{room.wall_texture}";' for part in parts)
            yield f"sidedef {{ sector = {index}; {textures} }}"
            if back is None:
                yield f"linedef {{ {ends} blocking = true; }}"
            elif front < back:
                yield f"linedef {{ {ends} sideback = {back}; twosided = true; }}"


def _thing(thing: Thing) -> str:
    skills = " ".join(f"skill{skill} = true;" for skill in range(1, 6))
    return (
        f"thing {{ type = {thing.type}; x = {thing.x:.3f}; y = {thing.y:.3f}; "
        f"angle = {thing.angle}; single = true; {skills} }}"
    )
