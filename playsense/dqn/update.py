"""One step of gradient descent on the Q-network."""

import torch
from torch import Tensor
from torch.nn.functional import huber_loss, mse_loss

from playsense.dqn.checkpoint import TrainingState
from playsense.dqn.network import QNetwork
from playsense.dqn.replay import Transitions
from playsense.dqn.settings import DQNSettings

# After its first few dozen steps, Adam with no momentum is RMSProp, here with TensorFlow's decay.
# torch's own RMSprop has no fused kernel, and takes five times as long.
_BETAS = {"adam": (0.9, 0.999), "rmsprop": (0.0, 0.9)}


def new_optimizer(network: QNetwork, settings: DQNSettings) -> torch.optim.Optimizer:
    """Return the optimiser that the settings name."""
    betas = _BETAS[settings.optimizer]
    return torch.optim.Adam(network.parameters(), settings.learning_rate, betas, fused=True)


def update(state: TrainingState, settings: DQNSettings, device: torch.device) -> float:
    """Learn from one batch of the replay memory, and return its loss."""
    batch = state.replay.sample(settings.batch_size, settings.n_step, settings.discount, device)
    target = _target(state, batch, settings)
    estimate = _pick(state.network.q_values(batch.features), batch.action)
    cost = huber_loss if settings.loss == "huber" else mse_loss
    loss = cost(estimate, target, reduction="sum") / settings.batch_size

    state.optimizer.zero_grad()
    loss.backward()
    if (longest := settings.max_gradient_norm) is not None:
        torch.nn.utils.clip_grad_norm_(state.network.parameters(), longest, foreach=True)
    for group in state.optimizer.param_groups:
        group["lr"] = settings.learning_rate_at(state.step)
    state.optimizer.step()
    return loss.item()


@torch.no_grad()
def _target(state: TrainingState, batch: Transitions, settings: DQNSettings) -> Tensor:
    later_values = state.target.q_values(batch.later_features)
    # In double Q-learning one network picks the later action, and the other values it.
    picker = state.network.q_values(batch.later_features) if settings.double else later_values
    later_value = _pick(later_values, picker.argmax(dim=1))
    target = batch.reward * settings.reward_scale + batch.discount * later_value
    if settings.action_gap:
        # Advantage learning: where values are close, a small error makes an agent dither.
        values = state.target.q_values(batch.features)
        target -= settings.action_gap * (values.amax(dim=1) - _pick(values, batch.action))
    return target


def _pick(values: Tensor, actions: Tensor) -> Tensor:
    return values.gather(1, actions[:, None])[:, 0]
