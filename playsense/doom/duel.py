"""Training the duel agent, by DAgger from the scripted teacher."""

import contextlib
import math
import random
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import vizdoom
from tqdm import tqdm

from hearing_plugin import openal
from hearing_plugin.engine.workspace import Workspace
from hearing_plugin.live.agents import Buttons, PolicyAgent
from hearing_plugin.live.match import play
from hearing_plugin.live.settings import TICS_PER_MINUTE
from hearing_plugin.wrapper import Observation
from onnx_policy import Policy
from onnx_policy.tensors import random_batch
from playsense.doom import hints
from playsense.doom.student import Arrays, Student
from playsense.doom.teacher import DUEL, Advice, Teacher
from playsense.errors import UsageError
from playsense.imitation.checkpoint import resumable
from playsense.imitation.dagger import dagger
from playsense.imitation.learner import Learner, seeded
from playsense.imitation.lessons import Episode, Lessons
from playsense.imitation.settings import ImitationSettings

ROUNDS = 6
MATCH_MINUTES = 3


class Practice(NamedTuple):
    """One kind of match to learn from."""

    wad: str
    map: str
    bots: int
    source: str
    lag: int  # Real time has 1, and a network can add another.


TIMETABLE = (
    Practice("cig", "map01", 7, "ours", 1),
    Practice("cig", "map01", 3, "ours", 1),
    Practice("cig", "map01", 10, "engine", 1),
    Practice("cig_with_unknown", "map03", 7, "ours", 1),
    Practice("cig", "map01", 1, "ours", 1),
    Practice("cig_with_unknown", "map04", 10, "engine", 1),
    Practice("cig", "map01", 10, "ours", 2),
    Practice("cig", "map01", 7, "engine", 2),
    Practice("cig", "map01", 2, "ours", 2),
    Practice("cig_with_unknown", "map04", 7, "ours", 1),
    Practice("cig", "map01", 5, "ours", 0),
    Practice("cig_with_unknown", "map03", 3, "ours", 2),
)


def train_duel(out: Path, steps: int, settings: ImitationSettings, mute: bool) -> int:
    """Play for as long as `steps` take, and write the policy. Return how many were alive."""
    if not (mute or openal.is_installed()):
        raise UsageError(
            f"The agent learns the engine's audio too, which needs OpenAL.\n{openal.REMEDY}"
        )
    with (
        seeded(settings),
        resumable(out, steps=steps, mute=mute) as shelf,
        contextlib.closing(Workspace()) as workspace,
    ):
        setup = replace(DUEL, hearing=None) if mute else DUEL
        student = Student(setup, settings, hints.heads(), knows_last_action=True)
        school = School(student, workspace.folder / "student.onnx", steps // ROUNDS, settings.seed)
        lessons = Lessons(settings.memory_units, capacity=2 * steps + 10_000)
        dagger(Learner(student.imitator, settings, shelf), lessons, school.collect, ROUNDS)
        training = {"imitates": "teacher", "steps": steps, "rounds": ROUNDS, **asdict(settings)}
        student.save(out, school.latest, training)
    return len(lessons) // 2  # The other half are mirror images.


class School:
    """Holds the matches of each round. The student plays them from a file, as it will live.

    Attributes:
        latest: Some observations. They are random until a life has been played.
    """

    def __init__(self, student: Student, draft: Path, steps_a_round: int, seed: int) -> None:
        self._student, self._draft, self._steps = student, draft, max(1, steps_a_round)
        self._seed = seed
        self.latest: Arrays = random_batch(student.inputs, 8)

    def collect(self, number: int, teacher_share: float) -> Iterator[Episode]:
        """Yield each life of a round, and its mirror image."""
        agent = None
        if teacher_share < 1:
            self._student.save(self._draft, self.latest, {})
            agent = PolicyAgent(Policy(self._draft, device="cpu"))
        minutes = self._steps * DUEL.frame_skip / TICS_PER_MINUTE
        matches = math.ceil(minutes / MATCH_MINUTES)
        label = f"round {number + 1} of {ROUNDS}"
        chance = random.Random(f"{self._seed}/{number}")  # A resumed run skips earlier rounds.
        for nth in tqdm(range(matches), label, unit="match", leave=False, disable=None):
            practice = TIMETABLE[(number * matches + nth) % len(TIMETABLE)]
            for life in self._play(practice, agent, teacher_share, minutes / matches, chance):
                seen = {name: np.stack([o[name] for o, _ in life]) for name in self._student.inputs}
                self.latest = seen
                yield from hints.episodes(self._student, seen, [advice for _, advice in life])

    def _play(
        self,
        practice: Practice,
        agent: PolicyAgent | None,
        teacher_share: float,
        minutes: float,
        chance: random.Random,
    ) -> list[list[tuple[Observation, Advice]]]:
        terms: dict[str, Any] = practice._asdict()
        game = vizdoom.DoomGame()
        teacher = Teacher(game, self._student.setup, terms.pop("source"))
        pupil = _Pupil(teacher, agent, teacher_share, chance)
        seed = chance.randrange(2**31, 2**32)  # Lower ones are left for tests.
        play(
            pupil, game, hearing=teacher.hearing, lockstep=True, minutes=minutes, seed=seed, **terms
        )
        return pupil.lives


class _Pupil:
    """An agent that obeys now the teacher and now the student, and notes the teacher's advice."""

    def __init__(
        self, teacher: Teacher, student: PolicyAgent | None, share: float, chance: random.Random
    ) -> None:
        self.setup = teacher.setup
        self.lives: list[list[tuple[Observation, Advice]]] = []
        self._teacher, self._student, self._share, self._chance = teacher, student, share, chance

    def reset(self) -> None:
        self.lives.append([])
        if self._student:
            self._student.reset()

    def decide(self, observation: Observation) -> Buttons:
        advice = self._teacher.advise(observation)
        self.lives[-1].append((observation, advice))
        own = self._student.decide(observation) if self._student else advice.buttons
        return advice.buttons if self._chance.random() < self._share else own
