"""The learner on a game that is not soccer: other colours, another size, other commands."""

from typing import NamedTuple

import numpy as np
import pytest
import torch

from playsense.errors import UsageError
from playsense.imitation.commands import learn
from playsense.imitation.keypoints import ColourMoments
from playsense.imitation.palette import find_palette
from playsense.imitation.settings import ImitationSettings

SKY, PREY, CLOUD = (200, 220, 250), (120, 60, 0), (250, 250, 200)
HEIGHT, WIDTH = 40, 64


def paint(*discs):
    image = np.full((HEIGHT, WIDTH, 3), SKY, float)
    rows, columns = np.indices((HEIGHT, WIDTH)) + 0.5
    for colour, x, y in discs:
        cover = np.clip(4 - np.hypot(columns - x, rows - y), 0, 1)[..., None]
        image += cover * (colour - image)
    return image.round().astype(np.uint8)


class Hunt(NamedTuple):
    """Wait if there is no prey. If it is high, aim at it; if it is low, dive at a fixed speed."""

    screen: np.ndarray
    label: int
    parameters: list

    slots = ("",)

    def order(self, slot):
        return self.label, self.parameters

    @property
    def view(self):
        return self.screen

    def numbers(self):
        return {}

    def images(self):
        return {"screen": self.screen}


def hunts(count, seed):
    random = np.random.default_rng(seed)
    for index in range(count):
        label = index % 3
        cloud = CLOUD, random.uniform(5, 59), random.uniform(5, 35)
        x, y = random.uniform(5, 59), random.uniform(*[(0, 1), (5, 18), (22, 35)][label])
        screen = paint(cloud, (PREY, x, y)) if label else paint(cloud)
        yield Hunt(screen, label, [[], [x, y], [7.0]][label])


def test_it_learns_commands_and_parameters_despite_a_distraction():
    imitator = learn([list(hunts(300, seed=0))], ImitationSettings(updates=1500))
    unseen = list(hunts(150, seed=1))
    with torch.no_grad():
        outputs = imitator(screen=torch.from_numpy(np.stack([h.screen for h in unseen])))

    chosen = outputs["probabilities"].argmax(dim=1).numpy()
    assert np.mean(chosen == [hunt.label for hunt in unseen]) > 0.95
    aim = outputs["parameters"][1::3, 1].numpy() - [hunt.parameters for hunt in unseen[1::3]]
    assert np.median(np.abs(aim)) < 0.5
    assert (outputs["parameters"][:, 2, 0] == 7).all()


def test_the_seed_fixes_the_result_and_leaves_torchs_own_alone():
    examples = list(hunts(30, seed=0))
    before = torch.random.get_rng_state()
    first, again, other = (
        learn([examples], ImitationSettings(updates=20, seed=seed)).imitator.first.weight
        for seed in (1, 1, 2)
    )
    assert torch.equal(first, again)
    assert not torch.equal(first, other)
    assert torch.equal(before, torch.random.get_rng_state())


def test_a_colour_is_located_to_a_small_part_of_a_pixel():
    image = paint((PREY, 20.3, 11.7), (CLOUD, 50, 30))
    palette = find_palette([image])
    found = ColourMoments(palette, HEIGHT, WIDTH)(torch.from_numpy(image)[None])[0, :, 0].numpy()
    places = sorted((found[:, 1:] / found[:, :1] * HEIGHT + [WIDTH / 2, HEIGHT / 2]).tolist())
    assert tuple(palette.background) == SKY
    assert np.array(places) == pytest.approx(np.array([[20.3, 11.7], [50, 30]]), abs=0.02)


def test_the_outermost_of_several_objects_of_one_colour_are_located():
    image = paint((PREY, 10, 20), (PREY, 30, 6), (PREY, 55, 22), (PREY, 34, 34))
    finder = ColourMoments(find_palette([image]), HEIGHT, WIDTH)
    found = finder(torch.from_numpy(image)[None])[0]
    places = found[0, 1:, 1:] / found[0, 1:, :1] * HEIGHT + torch.tensor([WIDTH / 2, HEIGHT / 2])
    rims = [[30, 3], [34, 37], [7, 20], [58, 22]]
    assert places.numpy() == pytest.approx(np.array(rims), abs=0.7)
    assert torch.allclose(
        finder.glance([image])[0] / found[..., :1], found / found[..., :1], atol=1e-4
    )


def test_a_direction_is_learned_across_the_seam_at_180_degrees():
    def flee(hunt):
        x, _ = hunt.parameters
        return Hunt(hunt.screen, 0, [(180 + 2 * (x - 32) + 180) % 360 - 180])

    seen, unseen = ([flee(h) for h in hunts(600, seed) if h.label == 1] for seed in (0, 1))
    student = learn([seen], ImitationSettings(updates=400), angles=[("", 0, 0)])
    with torch.no_grad():
        outputs = student(screen=torch.from_numpy(np.stack([hunt.screen for hunt in unseen])))
    errors = outputs["parameters"][:, 0].numpy() - [hunt.parameters for hunt in unseen]
    assert np.abs((errors + 180) % 360 - 180).max() < 10


def test_with_modes_it_goes_one_way_round_an_obstacle_and_not_into_it():
    random = np.random.default_rng(0)
    swerves = [
        Hunt(hunt.screen, 0, [random.choice([-50, 50]) + random.normal()]) for hunt in hunts(90, 0)
    ]
    student = learn([swerves], ImitationSettings(updates=150, modes=3, hidden_units=16))
    with torch.no_grad():
        outputs = student(screen=torch.from_numpy(np.stack([h.screen for h in hunts(30, seed=1)])))
    assert outputs["parameters"].abs().numpy() == pytest.approx(50, abs=12)


def test_blank_pictures_are_refused():
    with pytest.raises(UsageError, match="nothing to learn from"):
        find_palette([paint()])


@pytest.mark.parametrize("setting", [{"updates": 0}, {"seed": -1}, {"sparsity": float("nan")}])
def test_a_senseless_setting_is_refused_by_name(setting):
    with pytest.raises(UsageError, match=next(iter(setting))):
        learn([list(hunts(3, seed=0))], ImitationSettings(**setting))
