import cv2
import gymnasium
import numpy as np
import pytest
import torch

from playsense.agents import images

RANDOM = np.random.default_rng(0)
COLOURS = RANDOM.integers(256, size=(240, 320, 3), dtype=np.uint8)
COLOURS[0, :256] = np.arange(256)[:, None]  # The greys.


def test_greys_match_to_the_last_level():
    env = gymnasium.Env()
    env.observation_space = gymnasium.spaces.Box(0, 255, COLOURS.shape, np.uint8)
    expected = gymnasium.wrappers.GrayscaleObservation(env).observation(COLOURS)
    batch = torch.tensor(COLOURS)[None]
    np.testing.assert_array_equal(images.gymnasium_grey(batch)[0], expected)
    np.testing.assert_array_equal(
        images.opencv_grey(batch)[0], cv2.cvtColor(COLOURS, cv2.COLOR_RGB2GRAY)
    )


@pytest.mark.parametrize(
    ("size", "share_off"), [((120, 160), 0), ((60, 80), 0), ((84, 84), 0.005), ((256, 256), 0.2)]
)
def test_resizing_is_opencvs_to_within_a_level(size, share_off):
    expected = cv2.resize(COLOURS, size[::-1], interpolation=cv2.INTER_AREA)
    found = images.area_resize(COLOURS.shape, expected.shape)(torch.tensor(COLOURS)[None])[0]
    errors = np.abs(found.numpy().astype(int) - expected)
    assert errors.max() <= 1
    assert errors.mean() <= share_off
