"""The learner's memory, its trained senses and DAgger, each on a toy task that needs it."""

import torch

from playsense.imitation.dagger import dagger
from playsense.imitation.heads import Amounts, Choice, Flags
from playsense.imitation.learner import Learner, seeded
from playsense.imitation.lessons import Episode, Lessons
from playsense.imitation.network import Imitator
from playsense.imitation.senses import numbers, picture
from playsense.imitation.settings import ImitationSettings


def test_learning_takes_one_thread_and_gives_the_others_back():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    with seeded(ImitationSettings()):
        within = torch.get_num_threads()
    after = torch.get_num_threads()
    torch.set_num_threads(before)
    assert (within, after) == (1, 3)


def test_a_cue_is_remembered_for_longer_than_a_window():
    settings = ImitationSettings(updates=250, hidden_units=16, memory_units=8, window=4)
    cues = torch.zeros(2, 12, 1)
    cues[:, 0, 0] = torch.tensor([-1.0, 1.0])
    with seeded(settings):
        imitator = Imitator(
            {"cue": numbers("cue")}, {"side": Choice(2)}, {"cue": cues[0]}, settings
        )
        lessons = Lessons(settings.memory_units)
        for side in [0, 1, 1, 0] * 4:
            lessons.add(Episode({"cue": cues[side]}, {"side": torch.full((12,), side)}))
        Learner(imitator, settings).study(lessons, settings.updates)

    memory = imitator.first_state()["memory"].expand(2, -1)
    for step in range(12):
        outputs = imitator(cue=cues[:, step], memory=memory)
        memory = outputs["next_memory"]
    assert outputs["side"].diagonal().min() > 0.9


def test_a_picture_teaches_where_a_thing_is_and_a_probe_stays_out_of_the_policy():
    def pictures(count):
        screens = torch.randint(100, (count, 8, 32, 3), dtype=torch.uint8)
        columns = torch.randint(32, (count,))
        screens[torch.arange(count), :, columns, 0] = 255
        return screens, columns

    settings = ImitationSettings(updates=150, batch_size=32, hidden_units=32)
    with seeded(settings):
        screens, columns = pictures(500)
        senses = {"sight": picture("screen", (8, 32, 3), slice(0, 8, 2), slice(None))}
        heads = {"column": Amounts([16], [8]), "is_here": Flags(1, reads="sight")}
        imitator = Imitator(senses, heads, {"screen": screens}, settings)
        is_here = torch.arange(8) == columns[:, None] // 4
        targets = {"column": columns[:, None].float(), "is_here": is_here[..., None].float()}
        lessons = Lessons(0)
        lessons.add(Episode(imitator.sense({"screen": screens}), targets))
        Learner(imitator, settings).study(lessons, settings.updates)
        screens, columns = pictures(100)

    outputs = imitator(screen=screens)
    assert list(outputs) == ["column"]
    assert (outputs["column"][:, 0] - columns).abs().median() < 2


def test_dagger_teaches_the_way_back_from_where_the_teacher_never_goes():
    settings = ImitationSettings(updates=300, batch_size=32, hidden_units=16, learning_rate=0.02)

    def error_astray(rounds):
        """The teacher stays below 0, where the rule is another. Only the student goes above."""
        shares = []

        def collect(number, teacher_share):
            shares.append(teacher_share)
            start = -torch.rand(64, 1)
            is_obeyed = torch.rand(64, 1) < teacher_share
            slip = imitator(place=start)["push"].detach()
            places = torch.cat([start, torch.where(is_obeyed, start, slip)])
            return [Episode({"place": places}, {"push": 1 - places.abs()})]

        with seeded(settings):
            example, heads = {"place": torch.zeros(1, 1)}, {"push": Amounts([0], [1])}
            imitator = Imitator({"place": numbers("place")}, heads, example, settings)
            dagger(Learner(imitator, settings), Lessons(0), collect, rounds)
        assert shares == [1, 0.5, 0.25][:rounds]
        return abs(imitator(place=torch.tensor([[0.8]]))["push"].item() - 0.2)

    assert error_astray(rounds=3) < 0.15
    assert error_astray(rounds=1) > 0.5
