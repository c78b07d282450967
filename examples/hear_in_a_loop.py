"""Hearing in a plain ViZDoom loop: a blind player turns toward the footsteps, and shoots.

    python examples/hear_in_a_loop.py [--episodes N] [--out FILE]

It needs no OpenAL. Listen to the file with headphones.
"""

import argparse
from pathlib import Path

import numpy as np
import soundfile
import vizdoom

from hearing_plugin import Emitter, Hearing

TURN_LEFT, TURN_RIGHT, SHOOT = np.eye(3).tolist()
AHEAD_DB = 0.6


def decide(audio: np.ndarray) -> list[float]:
    """Turn to the louder ear, and shoot when both are alike."""
    left, right = 20 * np.log10(np.diff(audio, axis=0).std(axis=0) + 1)
    if left == 0 or left - right > AHEAD_DB:
        return TURN_LEFT
    return TURN_RIGHT if right - left > AHEAD_DB else SHOOT


def main(episodes: int, out: str) -> None:
    game = vizdoom.DoomGame()
    game.load_config(str(Path(vizdoom.scenarios_path, "defend_the_center.cfg")))
    game.set_window_visible(False)
    game.set_seed(0)
    monsters = "Demon", "MarineChainsawVzd"
    steps = [Emitter("footsteps", actor=name, trigger="while_moving") for name in monsters]
    hearing = Hearing(game, steps)  # After the config, and before init.
    game.init()

    with soundfile.SoundFile(out, "w", hearing.sample_rate, channels=2) as file:
        for episode in range(1, episodes + 1):
            game.new_episode()
            action = TURN_LEFT
            while not game.is_episode_finished():
                game.make_action(action, 2)
                audio = hearing.listen()
                file.write(audio)
                action = decide(audio)
            kills = game.get_game_variable(vizdoom.GameVariable.KILLCOUNT)
            print(f"Episode {episode}: {kills:.0f} kills, by ear alone")
    game.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--episodes", type=int, default=3)
    parser.add_argument("--out", default="heard.wav")
    main(**vars(parser.parse_args()))
