"""Hearing in a plain ViZDoom loop: a blind player sidesteps toward a monster's hum, and shoots.

    python examples/hear_in_a_loop.py

It needs no OpenAL. Listen to the file that it writes with headphones.
"""

import argparse
from pathlib import Path

import numpy as np
import soundfile
import vizdoom

from hearing_plugin import Emitter, Hearing

GO_LEFT, GO_RIGHT, SHOOT = np.eye(3).tolist()
AHEAD_DB = 1.0


def decide(audio: np.ndarray) -> list[float]:
    """Go toward the ear that hears more treble, and shoot when the two are alike."""
    left, right = 20 * np.log10(np.diff(audio, axis=0).std(axis=0) + 1)
    if abs(left - right) < AHEAD_DB:
        return SHOOT
    return GO_LEFT if left > right else GO_RIGHT


def main(episodes: int, out: str) -> None:
    game = vizdoom.DoomGame()
    game.load_config(str(Path(vizdoom.scenarios_path, "basic.cfg")))
    game.set_window_visible(False)
    game.set_seed(0)
    hearing = Hearing(game, [Emitter("beacon", actor="Cacodemon")])  # Just before init.
    game.init()

    kills = 0
    with soundfile.SoundFile(out, "w", hearing.sample_rate, channels=2) as file:
        for _ in range(episodes):
            game.new_episode()
            audio = hearing.listen(at_least=4)  # No time has passed yet, so ask for some.
            while not game.is_episode_finished():
                game.make_action(decide(audio), 4)
                audio = hearing.listen()
                file.write(audio)
            kills += not game.is_episode_timeout_reached()
    game.close()
    print(f"It hit the monster in {kills} of {episodes} episodes, by ear alone.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--out", default="heard.wav")
    main(**vars(parser.parse_args()))
