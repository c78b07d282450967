"""From Doom recordings to a policy file."""

from collections.abc import Iterable
from dataclasses import asdict, fields, replace
from pathlib import Path

from tqdm import tqdm

from hearing_plugin.live.game_setup import GameSetup
from playsense.doom.recording import find_recordings, read_recording
from playsense.doom.student import Student
from playsense.errors import UsageError
from playsense.imitation.checkpoint import resumable
from playsense.imitation.learner import Learner, seeded
from playsense.imitation.lessons import Lessons
from playsense.imitation.settings import ImitationSettings


def imitate(recordings: Iterable[Path], out: Path, settings: ImitationSettings, mute: bool) -> int:
    """Learn to press what the recorded player pressed. Return how many steps there were."""
    files = find_recordings(recordings)
    first = read_recording(files[0])
    with seeded(settings), resumable(out, mute=mute) as shelf:
        student = Student(replace(first.setup, hearing=None) if mute else first.setup, settings)
        lessons = Lessons(settings.memory_units)
        for file in tqdm(files, "reading", unit="file", leave=False, disable=None):
            recording = read_recording(file)
            if differences := _differences(first.setup, recording.setup):
                raise UsageError(
                    f"{file} and {files[0]} differ in {', '.join(differences)}.\n"
                    "Give recordings that were made in the same way."
                )
            lessons.add(student.lesson(recording.observations, recording.mean_buttons()))
        Learner(student.imitator, settings, shelf).study(lessons, settings.updates)
        training = {"imitates": first.player, "steps": len(lessons), **asdict(settings)}
        student.save(out, first.observations, training)
    return len(lessons)


def _differences(one: GameSetup, other: GameSetup) -> list[str]:
    names = [key.name for key in fields(GameSetup) if key.name != "scenario"]
    return [name for name in names if getattr(one, name) != getattr(other, name)]
