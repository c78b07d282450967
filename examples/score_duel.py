"""The duel agent's figures: against its deaf twin, against bots, and its pace in real time.

python examples/score_duel.py twin | bots | pace [options]

Every player is a process of its own. `bots` and `pace` are in real time. `twin` is in lock-step,
with real time's lag, and wants two cores for each match at once: an engine spins while it waits.
"""

import argparse
import contextlib
import multiprocessing
import socket
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
from scipy.stats import binomtest, bootstrap

from hearing_plugin import HearingError, play
from playsense.policies import locate

LOCKSTEP = {"lockstep": True, "lag": 1, "wait": 30}


def together(players, host, guest, rules, **shared):
    """Return the results of two agents that play over loopback."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        shared["port"] = probe.getsockname()[1]
    hosting = players.submit(play, host, host=2, **rules, **shared)
    joining = players.submit(play, guest, join="127.0.0.1", **shared)
    return hosting.result(), joining.result()


def terms(arguments, number):
    return {
        "minutes": arguments.minutes,
        "map": arguments.map,
        "seed": arguments.seed + number,
        "game_args": "+viz_nocheat 1" if arguments.nocheat else "",
    }


def each_match(arguments, match):
    with ThreadPoolExecutor(arguments.at_once) as pool:
        return list(pool.map(match, range(arguments.matches)))


def late(results):
    return f"{sum(r.late for r in results)} of {sum(r.decisions for r in results)} decisions late"


def twin(arguments, players):
    def match(number):
        side = 1 if number % 2 else -1
        pair = (arguments.policy, arguments.twin)[::side]
        for _ in range(3):  # On a starved machine, a player can be taken for dead.
            with contextlib.suppress(HearingError):
                results = together(players, *pair, terms(arguments, number // 2), **LOCKSTEP)
                if results[0].ending == "time limit":
                    print(f"game {number}:", *(r.frags for r in results[::side]), file=sys.stderr)
                    return results[::side]
            print(f"game {number} was cut short, and is played again", file=sys.stderr)
        raise SystemExit(f"Game {number} could not be played. Lower --at-once.")

    own, twins = np.transpose([[r.frags for r in pair] for pair in each_match(arguments, match)])
    won, lost = int((own > twins).sum()), int((own < twins).sum())
    low, high = binomtest(won, won + lost).proportion_ci(method="wilson")
    print(
        f"won {won}, lost {lost}, drew {len(own) - won - lost}; frags {own.sum()} to {twins.sum()}"
    )
    print(f"{won / (won + lost):.1%} of decided games (95% interval {low:.1%} to {high:.1%})")


def bots(arguments, players):
    def match(number):
        return players.submit(play, arguments.policy, bots=7, **terms(arguments, number)).result()

    results = each_match(arguments, match)
    own, best = np.transpose([(result.frags, result.others[0].frags) for result in results])
    ratio = bootstrap((own, best), lambda a, b: a.sum() / b.sum(), paired=True, vectorized=False)
    low, high = ratio.confidence_interval
    print(f"frags {own.sum()} {own.tolist()}; deaths {sum(r.deaths for r in results)}")
    print(f"each match's best bot {best.sum()} {best.tolist()}; {late(results)}")
    print(f"{own.sum() / best.sum():.1f} times as many (95% interval {low:.1f} to {high:.1f})")


def pace(arguments, players):
    pair = arguments.policy, arguments.policy
    for result in together(players, *pair, {**terms(arguments, 0), "bots": 4}):
        latency = f"median {result.latency_median_ms} ms, 99% {result.latency_p99_ms} ms"
        print(f"{latency}; {late([result])}; {result.tics} tics")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    for run, matches, at_once, minutes in ((twin, 100, 1, 2), (bots, 10, 5, 3), (pace, 1, 1, 10)):
        command = commands.add_parser(run.__name__)
        command.set_defaults(run=run, at_once=at_once)
        command.add_argument("--policy", type=locate, default="duel")
        command.add_argument("--minutes", type=float, default=minutes)
        command.add_argument("--map", default="map01", help="of cig.wad")
        command.add_argument("--seed", type=int, default=2027)
        command.add_argument("--nocheat", action="store_true", help="play under +viz_nocheat")
        if matches > 1:
            command.add_argument("--matches", type=int, default=matches)
            command.add_argument("--at-once", type=int, default=at_once)
        if run is twin:
            command.add_argument("--twin", type=locate, default="duel-deaf")
    arguments = parser.parse_args()
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(2 * arguments.at_once, context) as players:
        arguments.run(arguments, players)


if __name__ == "__main__":
    main()
