"""The rest of `robocup_bridge`, with more players, more matches and longer recordings."""

import collections
import itertools
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from benchmarks.parts import Peers, Row
from benchmarks.processes import PLAYSENSE, match_to_join
from benchmarks.tables import scaled
from benchmarks.timing import growth, once
from playsense import shipped
from robocup_bridge import (
    LearnedPlayer,
    Rules,
    See,
    SoccerPolicy,
    encode,
    parse,
    play,
    play_matches,
)
from robocup_bridge.client.squad import Squad
from robocup_bridge.decisions import read_decisions
from robocup_bridge.player import make_team
from robocup_bridge.protocol.replies import Joined
from robocup_bridge.server.reports import report_cycle

DATA = Path(__file__).parents[1] / "tests" / "data"


def real_sees() -> list[See]:
    """Views that rcssserver sent to a Krislet."""
    decisions = read_decisions(DATA / "robocup" / "krislet_minute.jsonl.gz")
    return [decision.see for decision in itertools.islice(decisions, 300)]


def deciding() -> Iterator[Row]:
    see = real_sees()[100]
    crowded = See(see.time, np.tile(see.objects, 10))
    sizes = {f"{len(each.objects)} objects": each for each in (see, crowded)}
    yield growth("`encode`", {size: partial(encode, each) for size, each in sizes.items()})
    player = LearnedPlayer(SoccerPolicy(shipped("krislet")), "l", "Left")
    calls = {size: partial(player.decide, each) for size, each in sizes.items()}
    yield growth("`LearnedPlayer.decide`, by a `SoccerPolicy`", calls)


def team_cycle(policy: str, players: int) -> float:
    """The median time from the players' datagrams to their commands, in cycles of a match."""
    team = make_team(shipped(policy), players)
    seats = [Joined("l", number + 1, "before_kick_off") for number in range(players)]
    squad, times = Squad(team, "Left", seats), []

    def on_step(simulator: Any) -> None:
        reports = [report for report in report_cycle(simulator) if report.player < players]
        start, decisions = time.perf_counter(), team.decisions
        for _, row, datagram in reports:
            squad.perceive(row, parse(datagram), 100.0 * simulator.matches["cycle"][0])
        for _, command in squad.act():
            encode(command)
        if team.decisions - decisions == players:
            times.append(time.perf_counter() - start)

    teacher = f"expert:{policy}"
    play_matches(teacher, teacher, players, rules=Rules(60), on_step=on_step)
    return float(np.median(times))


def by_players(what: str, seconds: Callable[[int], float]) -> Row:
    seconds(1)  # This loads the kernels.
    return scaled(what, ("1 player", seconds(1)), ("11 players", seconds(11)))


def on_a_server(players: int) -> float:
    with match_to_join(1000) as port:
        return once(partial(play, "expert:striker", f":{port}", "Left", players))


def matches() -> Iterator[Row]:
    for expert in ("expert:krislet", "expert:striker"):
        calls = {
            size: partial(play_matches, expert, expert, 11, count)
            for size, count in {"1 match": 1, "10 matches": 10}.items()
        }
        play_matches(expert, expert, rules=Rules(1))  # This loads the kernels.
        times = ((size, once(call)) for size, call in calls.items())
        yield scaled(f"`play_matches`, 11 `{expert}` a side", *times)


def environment() -> Row:
    def stepping(players: int) -> Callable[[], None]:
        env = gymnasium.make("playsense/Soccer-v0", players=players)
        env.reset(seed=0)
        action = env.action_space.sample()

        def step() -> None:
            if any(env.step(action)[2:4]):
                env.reset()

        return step

    return growth("`Soccer-v0`, a step", {"1 a side": stepping(1), "11 a side": stepping(11)})


def reading() -> Row:
    def seconds(cycles: int) -> float:
        record = f"soccer record --expert krislet --half-cycles {cycles // 2} --out {cycles}"
        subprocess.run([*PLAYSENSE, *record.split()], check=True, capture_output=True)
        return once(lambda: collections.deque(read_decisions(f"{cycles}/match1.jsonl.gz"), 0))

    seconds(20)  # This loads the kernels.
    times = ((f"{cycles:,} cycles", seconds(cycles)) for cycles in (600, 6000))
    return scaled("`read_decisions`, 10 players", *times)


def rows(peers: Peers) -> Iterator[Row]:
    yield from deciding()
    for policy in ("krislet", "striker"):
        what = f"A cycle of `{policy}`, from datagrams to datagrams"
        yield by_players(what, partial(team_cycle, policy))
    yield by_players("`play` of `expert:striker`, 1,000 synchronous cycles", on_a_server)
    yield from matches()
    yield environment()
    yield reading()
