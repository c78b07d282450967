"""The simulator beside rcssserver 19, cycle by cycle, in scenes that a trainer staged."""

import functools
import gzip
import json
import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import ks_2samp

from robocup_bridge import parse
from robocup_bridge.actions import as_action
from robocup_bridge.game.play_modes import read_call, spell_call
from robocup_bridge.game.vectors import wrap
from robocup_bridge.habits import Habits
from robocup_bridge.percept import MEASURES, SIDES, objects_of
from robocup_bridge.protocol import commands
from robocup_bridge.protocol.body import SenseBody
from robocup_bridge.protocol.fullstate import FullState
from robocup_bridge.protocol.see import See
from robocup_bridge.simulator import Rules, Simulator, cycle

RECORDINGS = Path(
    os.environ.get("PLAYSENSE_RECORDINGS", Path(__file__).parents[2] / "data/robocup")
)
CAST = {"left1": (0, 1, 19), "left2": (0, 2, 9), "right1": (1, 1, 19)}  # Side, number, protocol.


@dataclass
class Step:
    scene: str
    before: FullState
    after: FullState = None
    sent: dict = field(default_factory=dict)
    staged: bool = False  # Whether the trainer moved anything.


@functools.cache
def recorded(noise):
    """The steps, the player types, and what each player was told."""
    states, types, told = [], {}, defaultdict(list)
    turns = defaultdict(lambda: [[]])  # What each client sent, from one `done` to the next.
    with gzip.open(RECORDINGS / f"physics/physics_{noise}_noise_a.jsonl.gz", "rt") as file:
        for line in map(json.loads, file):
            who, text = line["who"], line["text"].encode("latin-1")
            if line["dir"] == "send":
                turns[who].append([]) if text == b"(done)\0" else turns[who][-1].append(text)
            elif text.startswith(b"(fullstate") and who == "left1":
                states.append(Step(line["scene"], parse(text)))
            elif text.startswith(b"(player_type") and who == "left1":
                values = parse(text).values
                types[values["id"]] = values
            elif text.startswith((b"(see ", b"(sense_body")) and noise == "zero":
                told[who].append(parse(text))
    for index, step in enumerate(states[2:-1], 2):
        from_end = index - len(turns["left1"])  # They joined at different times, and left together.
        step.after = states[index + 1].before
        step.scene = states[index + 1].scene
        step.staged = bool(turns["trainer"][from_end])
        step.sent = {who: list(map(parse, turns[who][from_end])) for who in CAST}
    return states[2:-1], types, told


def start(noise=False, matches=1):
    simulator = Simulator(matches, 2, rules=Rules(noise=noise, heterogeneous=False))
    for side, number, protocol in CAST.values():
        simulator.join(side, number, ("Left", "Right")[side], Habits(protocol))
    return simulator


def place(simulator, state, types):
    ball = simulator.matches["ball"]
    ball["position"], ball["velocity"] = complex(*state.ball[:2]), complex(*state.ball[2:])
    simulator.matches["previous_ball"] = ball["position"]
    for told in state.players:
        player = simulator.player(SIDES.index(told.side), told.number)
        player["position"], player["velocity"] = (
            complex(*told.motion[:2]),
            complex(*told.motion[2:]),
        )
        player["body"], player["neck"] = told.body_angle, told.neck_angle
        player["kicking"] = "k" in told.marks
        for name, value in zip(
            ("stamina", "effort", "recovery", "capacity"), told.stamina, strict=True
        ):
            player[name] = value
        for name in player["type"].dtype.names:
            player["type"][name] = types[told.player_type][name]


def play(simulator, step, types):
    """Play a recorded step from its recorded start. The referee keeps its own memory."""
    place(simulator, step.before, types)
    matches = simulator.matches
    if spell_call(matches["mode"][0], matches["mode_side"][0]) != step.before.play_mode:
        matches["mode"], matches["mode_side"], _ = read_call(step.before.play_mode)
    matches["time"], matches["stuck_cycles"] = step.before.time, 0
    for who, (side, number, _) in CAST.items():
        action = simulator.actions[side, :, number - 1]
        for command in step.sent[who]:
            if isinstance(command, commands.BodyCommand):
                action[:] = as_action(command, commands.TurnNeck(action["turn_neck"][0]))
            elif isinstance(command, commands.TurnNeck):
                action["turn_neck"] = command.moment
    simulator.step()


def comparable(step):
    two_legs = any(isinstance(command, commands.DashLegs) for command in step.sent["left1"])
    # In this one step the server misses a post, by a rounding error on an exactly level path.
    slip = (step.scene, step.before.time) == ("post_hit_player_1", 1497)
    return not (step.staged or two_legs or slip or step.scene == "connect")


def motions(simulator, state):
    """(ours, the server's) for the ball and each player."""
    yield simulator.matches["ball"], state.ball
    for told in state.players:
        yield simulator.player(SIDES.index(told.side), told.number), told.motion


def test_without_noise_every_step_of_every_scene_is_reproduced():
    steps, types, _ = recorded("zero")
    simulator, misses, scenes = start(), [], set()
    for step in steps:
        play(simulator, step, types)
        if not comparable(step):
            continue
        scenes.add(step.scene)
        match = simulator.matches[0]
        errors = {"metres": 0.0, "degrees": 0.0, "stamina": 0.0}
        for ours, theirs in motions(simulator, step.after):
            for name, value in (("position", theirs[:2]), ("velocity", theirs[2:])):
                errors["metres"] = max(errors["metres"], abs(ours[name][0] - complex(*value)))
        for told in step.after.players:
            (ours,) = simulator.player(SIDES.index(told.side), told.number)
            angles = ours["body"] - told.body_angle, ours["neck"] - told.neck_angle
            errors["degrees"] = max(errors["degrees"], *(abs(wrap(angle)) for angle in angles))
            reserves = ours[["stamina", "effort", "recovery", "capacity"]].item()
            off = np.abs(np.subtract(reserves, told.stamina)) / (8000, 1, 1, 130600)
            errors["stamina"] = max(errors["stamina"], *off)
        called = spell_call(match["mode"], match["mode_side"]), match["time"]
        if (
            errors["metres"] > 0.001
            or errors["degrees"] > 0.01
            or errors["stamina"] > 1e-5
            or called != (step.after.play_mode, step.after.time)
        ):
            misses.append((step.scene, step.before.time, errors, called, step.after.play_mode))
    assert misses == []
    assert len(scenes) > 130


def test_with_noise_the_server_strays_from_the_noiseless_step_as_the_simulator_does():
    steps, types, _ = recorded("default")
    exact, noisy = start(), start(noise=True, matches=8)
    strays = defaultdict(lambda: ([], []))  # Ours, the server's.

    def note(kind, ours, theirs, scale):
        strays[kind][0].extend(np.abs(ours) / scale)
        strays[kind][1].append(abs(theirs) / scale)

    for step in steps:
        play(exact, step, types)
        play(noisy, step, types)
        if not comparable(step) or step.after.play_mode != "play_on":
            continue
        kicked = any(isinstance(c, commands.Kick) for sent in step.sent.values() for c in sent)
        kinds = ["kick" if kicked else "ball", *["player"] * 3]
        pairs = zip(kinds, motions(exact, step.after), motions(noisy, step.after), strict=True)
        for kind, ((sure,), theirs), (ours, _) in pairs:
            if (speed := abs(sure["velocity"])) > 0.02 and not sure["collisions"]:
                theirs = complex(*theirs[2:])
                note(kind, ours["velocity"] - sure["velocity"], theirs - sure["velocity"], speed)
        for before, after in zip(step.before.players, step.after.players, strict=True):
            seat = SIDES.index(before.side), before.number
            (sure,) = exact.player(*seat)["body"]
            if (turned := abs(wrap(sure - before.body_angle))) > 1:
                ours = [wrap(body - sure) for body in noisy.player(*seat)["body"]]
                note("turn", ours, wrap(after.body_angle - sure), turned)

    assert strays.keys() == {"ball", "player", "kick", "turn"}
    for kind, (ours, theirs) in strays.items():
        assert ks_2samp(ours, theirs).pvalue > 0.01, kind
        assert np.mean(ours) == pytest.approx(np.mean(theirs), rel=2 / len(theirs) ** 0.5), kind


def sightings():
    """Each recorded `see` and `sense_body`, with the simulator staged as the pitch then was."""
    steps, types, told = recorded("zero")
    in_play = [step for step in steps if step.before.play_mode == "play_on"]
    # A view of protocol 9 can be sent after a change to the pitch or to the view, yet bear the
    # time from before it.
    states = {
        step.before.time: step.before
        for step in in_play
        if not (step.staged or commands.ChangeView in map(type, step.sent["left2"]))
    }
    simulator = start()
    for who, (side, number, _) in CAST.items():
        view = None
        for message in told[who]:
            view = message.view if isinstance(message, SenseBody) else view
            if message.time in states and view:
                place(simulator, states[message.time], types)
                simulator.change_view(side, number, view.width, view.quality)
                simulator.player(side, number)["view_ticks"] = 8
                cycle.perceive(simulator.matches, simulator.senses)
                yield message, simulator.senses[side, 0, number - 1]


def test_views_hold_the_servers_objects_in_its_order_with_its_numbers():
    views = numbers = differing_numbers = 0
    for see, senses in sightings():
        if not isinstance(see, See):
            continue
        ours, views = objects_of(senses), views + 1
        names = ["kind", "landmark", "in_view"]
        assert ours[names].tolist() == see.objects[names].tolist()
        near = see.objects["distance"] <= 20  # Beyond that, what is told is a matter of chance.
        identity = ["team", "number", "activity"]
        assert ours[near][identity].tolist() == see.objects[near][identity].tolist()
        for measure in MEASURES:
            a, b = ours[measure], see.objects[measure]
            assert (np.isnan(a) == np.isnan(b))[near].all()
            told = ~np.isnan(a + b)
            numbers += told.sum()
            differing_numbers += (abs(a - b) > 1e-4).sum()
    # The true state is printed to six digits, which now and then tips a number over a rounding.
    assert views > 300
    assert differing_numbers <= numbers / 2000


def test_a_player_feels_the_speed_and_neck_angle_that_the_server_tells():
    compared = 0
    for body, senses in sightings():
        if isinstance(body, SenseBody) and body.speed.magnitude > 0:
            compared += 1
            assert senses["speed"] == pytest.approx(body.speed.magnitude, abs=0.0101)
            assert senses["neck"] == pytest.approx(body.head_angle, abs=1)
            assert abs(wrap(senses["speed_direction"] - body.speed.direction)) <= 2
    assert compared > 200
