"""DAgger (Ross, Gordon and Bagnell 2011): the student plays, and a teacher says what was right."""

from collections.abc import Callable, Iterable

from playsense.imitation.learner import Learner
from playsense.imitation.lessons import Episode, Lessons

Collect = Callable[[int, float], Iterable[Episode]]
"""Plays a round, given its number and how often the teacher, not the student, is to be obeyed.

It keeps nothing from one round to the next, since a run that is resumed skips those it has had.
"""


def dagger(learner: Learner, lessons: Lessons, collect: Collect, rounds: int) -> None:
    """Collect lessons and study all so far, in turns, until the learner's updates are spent.

    The teacher plays all of the first round, and half as much of each that follows. A round's
    share of the updates grows with the lessons, as there is more to learn from.
    """
    learner.resume(lessons, rounds)
    for number in range(rounds):
        if number == len(lessons.rounds):
            with lessons.round():
                for episode in collect(number, 0.5**number):
                    lessons.add(episode)
        due = learner.settings.updates * (number + 1) * (number + 2) // (rounds * (rounds + 1))
        learner.study(lessons, due)
