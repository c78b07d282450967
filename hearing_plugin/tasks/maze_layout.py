"""Generating a maze of square rooms and doorways from a seed."""

from collections import defaultdict

import numpy as np

from hearing_plugin.tasks.pillar import MARGIN, Maze
from hearing_plugin.tasks.udmf import Room, Vertex

ROOM = 256
WALL = 32
DOORWAY = 112
LINTEL = 104
TEXTURES = ("STARTAN2", "STARG3", "GRAY1", "STONE2", "BROWN1", "BRICK10")  # None of them red.

Cell = tuple[int, int]


def generate_maze(seed: int, columns: int, rows: int) -> Maze:
    """Return the maze that a seed stands for: its square rooms, then the doorways between them.

    Exactly one way leads from any room to any other. The goal is never in the room of the start.
    """
    rng = np.random.default_rng(seed)
    cells = [(column, row) for row in range(rows) for column in range(columns)]
    jambs: defaultdict[Cell, list[Vertex]] = defaultdict(list)
    doorways = []
    for near, far in _spanning_tree(cells, rng):
        along = int(rng.integers(WALL // 2, ROOM - DOORWAY - WALL // 2, endpoint=True))
        near_jambs, far_jambs = _jambs(near, far, along)
        jambs[near] += near_jambs
        jambs[far] += far_jambs
        doorways.append(Room(_clockwise(near_jambs + far_jambs), "METAL", ceiling=LINTEL))
    rooms = [Room(_clockwise(_square(c) + jambs[c]), str(rng.choice(TEXTURES))) for c in cells]

    start, goal = (_point_in(cells[i], rng) for i in rng.choice(len(cells), 2, replace=False))
    return Maze(rooms + doorways, start, int(rng.integers(360)), goal)


def _spanning_tree(cells: list[Cell], rng: np.random.Generator) -> list[tuple[Cell, Cell]]:
    """Return pairs of neighbours, south-west first, that join all cells (Prim's algorithm)."""
    unreached = set(cells)
    first = cells[rng.integers(len(cells))]
    frontier, tree = [(first, first)], []
    while frontier:
        pick = rng.integers(len(frontier))
        frontier[pick], frontier[-1] = frontier[-1], frontier[pick]
        origin, (x, y) = frontier.pop()
        if (x, y) in unreached:
            unreached.remove((x, y))
            tree.append((min(origin, (x, y)), max(origin, (x, y))))
            frontier += [((x, y), to) for to in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]]
    return tree[1:]


def _jambs(near: Cell, far: Cell, along: int) -> tuple[list[Vertex], list[Vertex]]:
    """Return the ends of a doorway in each of two rooms, `along` their common wall."""
    x, y = _square(far)[0]
    span = along, along + DOORWAY
    if near[1] == far[1]:
        return [(x - WALL, y + end) for end in span], [(x, y + end) for end in span]
    return [(x + end, y - WALL) for end in span], [(x + end, y) for end in span]


def _square(cell: Cell) -> list[Vertex]:
    x, y = (index * (ROOM + WALL) for index in cell)
    return [(x, y), (x, y + ROOM), (x + ROOM, y + ROOM), (x + ROOM, y)]


def _clockwise(outline: list[Vertex]) -> list[Vertex]:
    offsets = np.array(outline) - np.mean(outline, axis=0)
    return [outline[index] for index in np.argsort(np.arctan2(offsets[:, 0], offsets[:, 1]))]


def _point_in(cell: Cell, rng: np.random.Generator) -> tuple[float, float]:
    x, y = _square(cell)[0] + rng.integers(MARGIN, ROOM - MARGIN, 2, endpoint=True)
    return float(x), float(y)
