import numpy as np
import pytest

from hearing_plugin import Emitter, HearingError


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either at"),
        ({"at": (0, 0), "actor": "DoomImp"}, "either at"),
        ({"at": (1, 2, 3, 4)}, "place as at="),
        ({"at": "12"}, "place as at="),
        ({"at": (np.nan, 0)}, "on no map"),
        ({"at": (0, 0), "gain": -1}, "gain must be from 0"),
        ({"at": (0, 0), "pitch": 0}, "pitch must be from"),
        ({"at": (10**400, 0)}, "place as at="),
        ({"at": (0, 0), "trigger": "on_spawn"}, "needs an actor"),
        ({"actor": ["DoomImp"]}, "one class of actor"),
        ({"actor": "DoomImp", "trigger": "moving"}, "while_moving"),
    ],
)
def test_an_impossible_emitter_is_refused(options, message):
    with pytest.raises(HearingError, match=message):
        Emitter("noise", **options)


@pytest.mark.parametrize(
    ("name", "value"),
    [("at", None), ("pitch", np.inf), ("sound", "beacon"), ("actor", "Demon"), ("volume", 1)],
)
def test_a_change_that_could_not_be_heard_is_refused(name, value):
    emitter = Emitter("noise", at=(0, 0))
    with pytest.raises(HearingError):
        setattr(emitter, name, value)
    assert vars(emitter) == vars(Emitter("noise", at=(0, 0)))
