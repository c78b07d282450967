"""Time playsense beside its peers, and print the tables of docs/figures.md.

Run it on an idle Linux machine. Build rcssserver with -DCMAKE_BUILD_TYPE=Release, or the comparison
flatters the simulator.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Literal

import tyro

from benchmarks.parts import TITLES, Peers, UnavailableError, measure
from benchmarks.tables import markdown, put

FIGURES = Path(__file__).parents[1] / "docs" / "figures.md"

Part = Literal[tuple(TITLES)]


def main(peers: Peers, only: tuple[Part, ...] = tuple(TITLES), write: bool = False) -> None:
    """Time playsense beside its peers.

    Args:
        only: The parts to run.
        write: Also put the tables in docs/figures.md.
    """
    peers = Peers(**{name: path and path.resolve() for name, path in vars(peers).items()})
    for part in only:
        print(f"### {TITLES[part]}\n", flush=True)
        # No part inherits another's memory, threads or choice of cores.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            try:
                table = markdown(process.submit(measure, part, peers).result())
            except UnavailableError as error:
                print(f"Not measured. {error}\n")
                continue
        print(table, flush=True)
        if write:
            FIGURES.write_text(put(FIGURES.read_text("utf-8"), TITLES[part], table), "utf-8")


if __name__ == "__main__":
    tyro.cli(main, description=__doc__, config=(tyro.conf.OmitArgPrefixes,))
