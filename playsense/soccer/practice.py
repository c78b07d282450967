"""A round of DAgger: a student plays in the simulator, and an expert says what was right."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from playsense.imitation.commander import KEYPOINTS, MAIN, Commander, Orders
from playsense.imitation.lessons import Episode
from playsense.imitation.network import MEMORY
from playsense.soccer.settings import PracticeSettings
from robocup_bridge import Rules, Simulator, play_matches
from robocup_bridge.actions import Actions, Verb
from robocup_bridge.experts import EXPERTS, PREFIX, expert
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.observation import BODY, feel
from robocup_bridge.percept import Senses
from robocup_bridge.pictures.views import VIEW_NAMES, render_senses
from robocup_bridge.repertoire import Form
from robocup_bridge.team import Routines, Rows, Team

_TEAM_SIZES = (5, 5, 11)  # Rounds take these, and each opponent, in turn.
_LONGEST_HALF = 600  # Cycles. Many short matches decide in larger batches than a few long ones.
_LONGEST_WAIT = 25  # Cycles after a goal or before an opponent's kick-off, in most matches.


def practise(
    settings: PracticeSettings,
    commands: Sequence[Form],
    seed: int,
    student: Commander,
    number: int,
    teacher_share: float,
) -> Iterator[Episode]:
    """Play one round, and yield each player's lesson."""
    assert settings.expert is not None
    random = np.random.default_rng([seed, number])
    players = _TEAM_SIZES[number % len(_TEAM_SIZES)]
    period = expert(settings.expert, 1).habits.cycles_per_decision
    cycles = settings.decisions * period / players
    matches = int(np.ceil(cycles / (2 * _LONGEST_HALF)))
    rules = Rules(half_cycles=max(1, round(cycles / matches / 2.5)))  # The clock stops at times.

    teacher = expert(settings.expert, matches * players, int(random.integers(2**32)))
    team = _Apprentices(student, teacher, commands, teacher_share, random)
    opponent = PREFIX + list(EXPERTS)[number % len(EXPERTS)]
    side = number // len(EXPERTS) % 2
    teams: list[Team | str] = [opponent, team] if side else [team, opponent]
    with tqdm(None, "practising", settings.decisions, leave=False, disable=None) as bar:

        def on_step(simulator: Simulator) -> None:
            _cut_waits_short(simulator, side)
            bar.update(team.decisions - bar.n)

        match_seed = int(random.integers(2**62))
        play_matches(teams[0], teams[1], players, matches, match_seed, rules, on_step=on_step)
    return team.episodes()


def _cut_waits_short(simulator: Simulator, side: int) -> None:
    """Standing about teaches little, and against a weak team it is most of a match."""
    matches = simulator.matches
    their_kick_off = (matches["mode"] == Mode.KICK_OFF) & (matches["mode_side"] != side)
    is_long = ((matches["mode"] == Mode.GOAL) | their_kick_off) & (
        matches["countdown"] > _LONGEST_WAIT
    )
    is_long[3::4] = False
    matches["countdown"][is_long] = _LONGEST_WAIT


class _Apprentices(Team):
    """Players who ask both the student and the teacher at each turn, and obey one of them."""

    def __init__(
        self,
        student: Commander,
        teacher: Team,
        commands: Sequence[Form],
        teacher_share: float,
        random: np.random.Generator,
    ) -> None:
        size = len(teacher.routines)
        super().__init__(size)
        self._student, self._teacher = student, teacher
        self._teacher_share, self._random = teacher_share, random
        self._feels = BODY in student.imitator.senses
        self.habits, self.waits_after_turns = teacher.habits, not self._feels
        self._verbs = np.array([Verb[form.name.upper()] for form in commands])
        self._has_parameter = np.arange(2) < [[len(form.parameters)] for form in commands]
        self._memory = torch.zeros(size, student.imitator.memory_units)
        self._view_cycles = np.zeros(size, int)
        self._keypoints: dict[int, Tensor] = {}
        self._steps: list[list[tuple[Tensor, Tensor, np.void]]] = [[] for _ in range(size)]

    def decide(self, senses: Senses, routines: Routines, rows: Rows) -> Actions:
        taught = self._teacher.decide(senses, routines, rows)
        keypoints = self._look(senses, rows)
        bodies = torch.from_numpy(feel(senses, rows.tolist()))
        for row, *step in zip(rows, keypoints, bodies, taught, strict=True):
            self._steps[row].append(tuple(step))

        with torch.no_grad():
            features = {KEYPOINTS: torch.stack(keypoints), BODY: bodies}
            outputs = self._student.decide(features, self._memory[rows])
        self._memory[rows] = outputs.get(f"next_{MEMORY}", self._memory[rows])
        labels = outputs["probabilities"].argmax(dim=1).numpy()
        parameters = outputs["parameters"].numpy()[np.arange(len(rows)), labels]
        parameters = np.where(self._has_parameter[labels], parameters[:, [0, -1]], 0.0)
        own = np.zeros_like(taught)
        own["verb"], (own["first"], own["second"]) = self._verbs[labels], parameters.T
        obeys_teacher = self._random.random(len(rows)) < self._teacher_share
        own[obeys_teacher] = taught[obeys_teacher]
        return own

    def episodes(self) -> Iterator[Episode]:
        for steps in filter(None, self._steps):
            keypoints, bodies, actions = zip(*steps, strict=True)
            features = {KEYPOINTS: torch.stack(keypoints)}
            features |= {BODY: torch.stack(bodies)} if self._feels else {}
            taught = np.array(actions)
            labels = (taught["verb"][:, None] == self._verbs).argmax(axis=1)
            parameters = np.stack([taught["first"], taught["second"]], axis=1)
            parameters = np.where(self._has_parameter[labels], parameters, np.nan)
            wanted = torch.from_numpy(parameters[:, : self._student.slots[MAIN].width]).float()
            yield self._student.episode(features, {MAIN: Orders(torch.from_numpy(labels), wanted)})

    def _look(self, senses: Senses, rows: Rows) -> list[Tensor]:
        """The keypoints of each player's latest view, which are found once for each view."""
        cycles = senses["view_cycle"]
        if new := rows[cycles[rows] != self._view_cycles[rows]].tolist():
            views = (render_senses(senses, [row])[:, 0] for row in new)
            found = self._student.look(dict(zip(VIEW_NAMES, each, strict=True)) for each in views)
            self._keypoints.update(zip(new, found, strict=True))
            self._view_cycles[new] = cycles[new]
        return [self._keypoints[row] for row in rows.tolist()]
