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
    imitator = learn(list(hunts(300, seed=0)), ImitationSettings(updates=1500))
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
        learn(examples, ImitationSettings(updates=20, seed=seed)).first.weight for seed in (1, 1, 2)
    )
    assert torch.equal(first, again)
    assert not torch.equal(first, other)
    assert torch.equal(before, torch.random.get_rng_state())


def test_a_colour_is_located_to_a_small_part_of_a_pixel():
    image = paint((PREY, 20.3, 11.7), (CLOUD, 50, 30))
    palette = find_palette([image])
    found = ColourMoments(palette, HEIGHT, WIDTH)(torch.from_numpy(image)[None])[0].numpy()
    places = sorted((found[:, 1:] / found[:, :1] * HEIGHT + [WIDTH / 2, HEIGHT / 2]).tolist())
    assert tuple(palette.background) == SKY
    assert np.array(places) == pytest.approx(np.array([[20.3, 11.7], [50, 30]]), abs=0.02)


def test_blank_pictures_are_refused():
    with pytest.raises(UsageError, match="nothing to learn from"):
        find_palette([paint()])


@pytest.mark.parametrize("setting", [{"updates": 0}, {"seed": -1}, {"sparsity": float("nan")}])
def test_a_senseless_setting_is_refused_by_name(setting):
    with pytest.raises(UsageError, match=next(iter(setting))):
        learn(list(hunts(3, seed=0)), ImitationSettings(**setting))
