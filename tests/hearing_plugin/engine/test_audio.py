import numpy as np
import pytest

from hearing_plugin import Emitter, Hearing, HearingError

pytestmark = pytest.mark.usefixtures("with_openal")


@pytest.mark.parametrize("rate", [11025, 22050, 44100])
def test_the_engines_audio_comes_tic_for_tic_even_with_positions_hidden(new_game, hear, rate):
    def play(skip):
        game = new_game()
        game.add_game_args("+viz_nocheat 1")
        hearing = Hearing(game, engine_audio=True, sample_rate=rate)
        game.init()
        return hear(hearing, 35, [0, 0, 1], skip), game.get_state().audio_buffer

    (whole, buffer), (in_pieces, _) = play(35), play(1)
    assert (whole.shape, whole.dtype) == ((rate, 2), np.int16)
    assert whole.std() > 500
    np.testing.assert_array_equal(whole, buffer[-rate:])
    np.testing.assert_array_equal(whole, in_pieces)


def test_emitters_cannot_be_mixed_into_the_engines_audio(new_game):
    with pytest.raises(HearingError, match="game_sounds=True"):
        Hearing(new_game(), [Emitter("noise", at=(0, 0))], engine_audio=True)
