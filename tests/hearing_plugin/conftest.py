import numpy as np
import pytest
import vizdoom

from hearing_plugin import openal
from hearing_plugin.tasks.udmf import PLAYER_START, Room, Thing, map_wad

HALL = Room([(-512, -512), (-512, 512), (512, 512), (512, -512)])


class Measure:
    """Measurements of stereo audio."""

    @staticmethod
    def level(audio):
        """Decibels, over all the channels given."""
        return 10 * np.log10(np.mean(np.square(audio, dtype=float)))

    def level_difference(self, audio):
        """Decibels by which the left ear is the louder."""
        return self.level(audio[:, 0]) - self.level(audio[:, 1])

    @staticmethod
    def band(audio, low, high, rate=22050):
        spectrum = np.fft.rfft(audio, axis=0)
        hertz = np.fft.rfftfreq(len(audio), 1 / rate)
        spectrum[(hertz < low) | (hertz > high)] = 0
        return np.fft.irfft(spectrum, len(audio), axis=0)

    def time_difference(self, audio, rate=22050, below=1500):
        """Milliseconds by which the right ear is the later."""
        left, right = self.band(audio, 0, below, rate).T
        reach = rate // 500
        scores = np.correlate(right, left[reach:-reach], "valid")
        return (scores.argmax() - reach) / rate * 1000

    def brightness(self, audio, treble=(4000, 8000)):
        """Decibels by which the treble is louder than the bass."""
        return self.level(self.band(audio, *treble)) - self.level(self.band(audio, 100, 800))

    @staticmethod
    def hertz(audio, rate=22050):
        """The strongest frequency in the left ear."""
        return np.abs(np.fft.rfft(audio[:, 0])).argmax() * rate / len(audio)

    @staticmethod
    def by_tic(audio):
        """The amplitude on each tic."""
        return audio.reshape(-1, 630 * 2).std(axis=1)

    @staticmethod
    def worst_click(audio, rate=22050):
        """The peak of all that lies well above a tone, in decibels below the tone's own peak."""
        taps = np.kaiser(101, 10) * np.sinc(np.arange(-50, 51) * 2 * 3000 / rate)
        high_pass = np.eye(101)[50] - taps / taps.sum()
        treble = [np.convolve(ear, high_pass, "valid") for ear in audio.T]
        return 20 * np.log10(np.abs(treble).max() / np.abs(audio).max())


@pytest.fixture
def with_openal():
    if not openal.is_installed():
        pytest.skip("the engine's sounds need OpenAL")


@pytest.fixture
def hear():
    """A function that plays some tics, in steps, and returns their sound."""

    def play(hearing, tics, action=(), skip=1):
        steps = []
        for _ in range(tics // skip):
            hearing.game.make_action(list(action), skip)
            steps.append(hearing.listen())
        return np.concatenate(steps)

    return play


@pytest.fixture
def measure():
    return Measure()


@pytest.fixture
def new_game(tmp_path, monkeypatch):
    """A function that makes a game, not yet started, with the player at (0, 0) facing east."""
    monkeypatch.chdir(tmp_path)
    games = []

    def make(rooms=(HALL,), edit=lambda wad: wad, things=(), lumps=()):
        path = tmp_path / f"{len(games)}.wad"
        path.write_bytes(edit(map_wad(rooms, [Thing(PLAYER_START, 0, 0), *things], *lumps)))
        game = vizdoom.DoomGame()
        game.set_doom_scenario_path(str(path))
        game.set_window_visible(False)
        game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
        button = vizdoom.Button
        game.set_available_buttons([button.TURN_LEFT, button.MOVE_FORWARD, button.ATTACK])
        game.set_seed(0)
        games.append(game)
        return game

    yield make
    for game in games:
        game.close()
