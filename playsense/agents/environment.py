"""A user's environment, seen from both ends: through its wrappers, and at the game itself."""

import contextlib
import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
import vizdoom
from numpy.typing import NDArray

from hearing_plugin.hearing import Hearing
from hearing_plugin.live.game_setup import GameSetup
from hearing_plugin.live.observer import Observer
from onnx_policy import ExportError
from onnx_policy.tensors import Arrays

_ATTEMPTS = 20


class Environment:
    """Plays a Gymnasium or Stable-Baselines3 environment. Of several copies, it watches the first.

    Attributes:
        layers: The bare environment, then each wrapper from the inside out.
        seen: What the model is given now, as a batch of one.
        is_first: Whether an episode has just begun.
        step_tics: Each length that a step has had.
    """

    seen: Any
    is_first: bool

    def __init__(self, env: Any) -> None:
        self.layers = _layers(env)
        self.action_space = getattr(env, "single_action_space", env.action_space)
        self.action_space = copy.deepcopy(self.action_space)  # It is seeded and sampled.
        self.action_space.seed(0)
        self.step_tics: set[int] = set()
        self._env, self._copies = env, 0 if isinstance(env, gymnasium.Env) else env.num_envs
        self._is_gymnasium = isinstance(env, gymnasium.Env | gymnasium.vector.VectorEnv)
        self._game = _held(vizdoom.DoomGame, self.layers)
        if self._game is None:
            raise ExportError(f"{self.layers[0]} holds no DoomGame. Give a ViZDoom environment.")
        self._hearing = _held(Hearing, self.layers)

    @contextlib.contextmanager
    def borrowed(self) -> Iterator[None]:
        """Start playing, and meanwhile keep the wrappers' running statistics as they are."""
        with contextlib.ExitStack() as stack:
            for layer in self.layers:
                for switch in {"training", "_update_running_mean"} & vars(layer).keys():
                    stack.callback(setattr, layer, switch, getattr(layer, switch))
                    setattr(layer, switch, False)
            if self._hearing is not None:  # Each stretch of sound can be listened to only once.
                self._listen, self._hearing.listen = self._hearing.listen, self._overhear
                stack.callback(delattr, self._hearing, "listen")
            self.reset()
            yield

    def describe(self) -> GameSetup:
        """Return how the game is set up, after a few steps have shown how long one is."""
        self.press(self.action_space.sample())
        frame_skip = max(self.step_tics)
        heard_tics = getattr(self.layers[0], "frame_skip", frame_skip)
        setup = GameSetup.of(self._game, heard_tics, self._hearing)
        return replace(setup, frame_skip=frame_skip)

    def raw(self, setup: GameSetup) -> Arrays:
        """Return what live play would give a policy now, as a batch of one."""
        state = self._game.get_state()
        observer = Observer(self._game, replace(setup, hearing=None))
        observation = observer.observe(state, self._game.get_last_action())
        if setup.hearing:
            audio = state.audio_buffer if self._hearing is None else self._heard
            observation["audio"] = audio[-setup.hearing.samples :]
        return {name: array[None] for name, array in observation.items()}

    def reset(self) -> None:
        """Start an episode."""
        result = self._env.reset()
        self._see(result[0] if self._is_gymnasium else result, is_first=True)

    def step(self, action: Any) -> NDArray[np.float32] | None:
        """Take an action. Return the buttons that the engine got, or None if the episode ended."""
        action = np.asarray(action, self.action_space.dtype)
        before = self._game.get_episode_time()
        seen, _, *endings, _ = self._env.step(
            np.stack([action] * self._copies) if self._copies else action[()]
        )
        if np.any(endings):
            self.reset()
            return None
        self._see(seen, is_first=False)
        self.step_tics.add(self._game.get_episode_time() - before)
        return np.array(self._game.get_last_action(), np.float32)

    def press(self, action: Any) -> NDArray[np.float32]:
        """Return the buttons that an action presses, in a step that the episode outlasts."""
        for _ in range(_ATTEMPTS):
            if (buttons := self.step(action)) is not None:
                return buttons
        raise ExportError(f"The action {action} ends every episode. Give longer episodes.")

    def _see(self, seen: Any, is_first: bool) -> None:
        def first(array: Any) -> NDArray[Any]:
            return np.array(array[:1] if self._copies else [array])

        self.seen = (
            {n: first(x) for n, x in seen.items()} if isinstance(seen, dict) else first(seen)
        )
        self.is_first = is_first

    def _overhear(self, *arguments: Any, **keywords: Any) -> NDArray[np.int16]:
        heard: NDArray[np.int16] = self._listen(*arguments, **keywords)
        self._heard = heard
        return heard


def _layers(env: Any) -> list[Any]:
    if isinstance(env, gymnasium.Wrapper | gymnasium.vector.VectorWrapper):
        return [*_layers(env.env), env]
    if isinstance(env, gymnasium.Env):
        return [env]
    if hasattr(env, "venv"):
        return [*_layers(env.venv), env]
    if hasattr(env, "envs"):
        return _layers(env.envs[0])
    if hasattr(env, "num_envs"):
        raise ExportError(
            f"{type(env).__name__} keeps its wrappers in other processes, out of reach.\n"
            "Give the same environment in a DummyVecEnv or a SyncVectorEnv, with the same "
            "wrappers, and with the obs_rms of any that normalises."
        )
    raise ExportError(f"Give the environment that the model was trained on, not {env!r}.")


def _held(kind: type, layers: list[Any]) -> Any:
    values = (value for layer in layers for value in vars(layer).values())
    return next((value for value in values if isinstance(value, kind)), None)
