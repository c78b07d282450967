"""Play a vision-only policy file with nothing but onnxruntime, vizdoom and numpy.

    python examples/play_with_onnxruntime.py basic.onnx

It shows all that a player in another language has to do.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import vizdoom

THINGS_TO_RENDER = (
    *("hud", "minimal_hud", "weapon", "crosshair", "decals", "particles"),
    *("effects_sprites", "messages", "corpses", "screen_flashes"),
)
DTYPES = {"tensor(float)": np.float32, "tensor(uint8)": np.uint8}


def start_game(setup, seed):
    """Set the game up as the metadata says."""
    game, scenario = vizdoom.DoomGame(), setup["scenario"]
    game.load_config(str(Path(vizdoom.scenarios_path, scenario["wad"]).with_suffix(".cfg")))
    game.set_doom_map(scenario["map"])
    game.set_doom_skill(scenario["skill"])
    game.set_episode_start_time(scenario["start_tic"])
    game.set_episode_timeout(scenario["timeout"])
    game.set_screen_resolution(getattr(vizdoom.ScreenResolution, setup["resolution"]))
    game.set_screen_format(getattr(vizdoom.ScreenFormat, setup["screen_format"]))
    for thing in THINGS_TO_RENDER:
        getattr(game, f"set_render_{thing}")(thing in setup["render"])
    game.set_available_buttons([getattr(vizdoom.Button, name) for name in setup["buttons"]])
    for name, limit in setup["button_limits"].items():
        game.set_button_max_value(getattr(vizdoom.Button, name), limit)
    game.set_window_visible(False)
    game.set_seed(seed)
    game.init()
    return game


def play_episode(path, seed):
    """Yield the buttons and the reward of each step."""
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    setup = json.loads(session.get_modelmeta().custom_metadata_map["playsense"])
    names = [output.name for output in session.get_outputs()]
    # State starts as zeros. The other inputs are replaced at each step.
    inputs = {x.name: np.zeros((1, *x.shape[1:]), DTYPES[x.type]) for x in session.get_inputs()}
    random, game = np.random.default_rng(seed), start_game(setup, seed)
    try:
        while not game.is_episode_finished():
            inputs["screen"] = game.get_state().screen_buffer.reshape(inputs["screen"].shape)
            for name in setup.get("noise", []):
                inputs[name] = random.random(inputs[name].shape, np.float32)
            outputs = dict(zip(names, session.run(names, inputs), strict=True))
            for name, output in setup.get("state", {}).items():
                inputs[name] = outputs[output]
            buttons = outputs["buttons"][0].tolist()
            yield buttons, game.make_action(buttons, setup["frame_skip"])
    finally:
        game.close()


if __name__ == "__main__":
    for seed in range(3):
        rewards = [reward for _, reward in play_episode(sys.argv[1], seed)]
        print(f"Episode {seed}: reward {sum(rewards):.0f} in {len(rewards)} steps")
