"""Asking a Stable-Baselines3 model or a CleanRL-style module for its action."""

import inspect
from typing import Any

import torch
from gymnasium import spaces
from torch import Tensor, nn

from onnx_policy import ExportError
from onnx_policy.network import Tensors, copied
from playsense.agents.scores import Sigmoids, best_action
from playsense.agents.wrappers import channels_first


class Model(nn.Module):
    """A copy of the user's network, on the CPU.

    Attributes:
        first_state: One player's recurrent state before an episode.
        training_notes: What is known of how it was trained.
    """

    def __init__(self, network: nn.Module, actions: spaces.Space[Any], core: Any) -> None:
        super().__init__()
        self.network: Any = copied(network).cpu().eval()
        self.actions = actions
        self.training_notes: dict[str, Any] = {"network": type(network).__name__}
        names = ["hidden", "cell"] if isinstance(core, nn.LSTM) else ["hidden"] if core else []
        self.first_state = {name: torch.zeros(core.num_layers, core.hidden_size) for name in names}

    def original(self, seen: Any, state: Tensors) -> Any:
        """Return the action for a batch of one in NumPy, as the model's own library would."""
        return self(_each(torch.from_numpy, seen), state)[0].numpy()

    def _recall(self, state: Tensors) -> Any:
        layers_first = tuple(state[name].transpose(0, 1).contiguous() for name in self.first_state)
        return layers_first if "cell" in self.first_state else layers_first[0]

    def _remember(self, state: Tensors, memory: Any) -> None:
        parts = memory if "cell" in self.first_state else [memory]
        for name, part in zip(self.first_state, parts, strict=True):
            state[name] = torch.as_tensor(part).transpose(0, 1)

    def _clipped(self, action: Tensor) -> Tensor:
        if not isinstance(self.actions, spaces.Box):
            return action
        return action.clamp(torch.tensor(self.actions.low), torch.tensor(self.actions.high))


class Baselines(Model):
    """PPO, A2C, DQN, RecurrentPPO and their like."""

    def __init__(self, model: Any, actions: spaces.Space[Any], sample: bool) -> None:
        if model.action_space != actions:
            raise ExportError(
                f"The model acts in {model.action_space}, and the environment in {actions}.\n"
                "Give the environment that it was trained on, with all its wrappers."
            )
        if sample and model.use_sde:
            raise ExportError("A model with use_sde cannot sample in a policy. Leave sample= out.")
        super().__init__(model.policy, actions, getattr(model.policy, "lstm_actor", None))
        self.training_notes |= {"algorithm": type(model).__name__, "steps": model.num_timesteps}
        self._deterministic = not sample

    def forward(self, observation: Any, state: Tensors) -> Tensor:
        policy = self.network
        observation = _fitted(observation, policy.observation_space)
        if self.first_state:  # Its own method branches on where episodes start.
            features = policy.extract_features(observation)
            features = features if policy.share_features_extractor else features[0]
            latent, memory = policy.lstm_actor(features[None], self._recall(state))
            self._remember(state, memory)
            latent = policy.mlp_extractor.forward_actor(latent[0])
            action = policy._get_action_dist_from_latent(latent).get_actions(self._deterministic)
        else:
            action = policy._predict(observation, self._deterministic)
        action = action.reshape(-1, *policy.action_space.shape)
        if policy.squash_output and isinstance(self.actions, spaces.Box):
            low, high = torch.tensor(self.actions.low), torch.tensor(self.actions.high)
            action = low + 0.5 * (action + 1) * (high - low)
        return self._clipped(action)

    def original(self, seen: Any, state: Tensors) -> Any:
        memory = tuple(x.numpy() for x in self._recall(state)) if self.first_state else None
        action, memory = self.network.predict(seen, memory, deterministic=self._deterministic)
        if self.first_state:
            self._remember(state, memory)
        return action[0]


class CleanRL(Model):
    """A module with `get_action_and_value` or `get_action`, or whose `forward` scores actions."""

    def __init__(self, module: nn.Module, actions: spaces.Space[Any]) -> None:
        methods = ("get_action_and_value", "get_action", "forward")
        method = next(name for name in methods if hasattr(module, name))
        parameters = inspect.signature(getattr(module, method)).parameters.values()
        is_recurrent = sum(parameter.default is parameter.empty for parameter in parameters) > 1
        cores = [part for part in module.modules() if isinstance(part, nn.RNNBase)]
        super().__init__(module, actions, cores[0] if cores and is_recurrent else None)
        self._method = method

    def forward(self, observation: Any, state: Tensors) -> Tensor:
        arguments = [_each(Tensor.float, observation)]
        if self.first_state:  # The state is reset from outside, so no episode is ever done.
            arguments += [self._recall(state), torch.zeros_like(state["hidden"][:, 0, 0])]
        with Sigmoids() as sigmoids:
            result = getattr(self.network, self._method)(*arguments)
        parts = [result] if isinstance(result, Tensor) else list(result)
        if self.first_state:
            self._remember(state, parts.pop())
        action = parts[0]
        if self._method == "forward":
            action = best_action(parts, self.actions, sigmoids.results)
        return self._clipped(action.reshape(-1, *self.actions.shape or ()))


def adopt(model: Any, actions: spaces.Space[Any], sample: bool) -> Model:
    """Return the `Model` that fits what the user gave."""
    if not isinstance(
        actions, spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary | spaces.Box
    ):
        raise ExportError(f"Give an environment whose action is one array, not {actions}.")
    if isinstance(getattr(model, "policy", None), nn.Module) and hasattr(model, "num_timesteps"):
        return Baselines(model, actions, sample)
    if isinstance(model, nn.Module):
        return CleanRL(model, actions)
    raise ExportError(f"Give a Stable-Baselines3 model or a torch module, not {model!r}.")


def _fitted(observation: Any, space: Any) -> Any:
    """Stable-Baselines3 moves a picture's channels first by itself, with no wrapper in sight."""
    if isinstance(space, spaces.Dict):
        return {key: _fitted(observation[key], part) for key, part in space.items()}
    is_turned = observation.ndim == 4 and tuple(map(int, observation.shape[1:])) != space.shape
    return channels_first(observation) if is_turned else observation


def _each(function: Any, observation: Any) -> Any:
    if isinstance(observation, dict):
        return {key: function(part) for key, part in observation.items()}
    return function(observation)
