"""Making sure that an environment normalises observations as it did in training.

No shape would tell, and nor would the proof: the model and the file would be misled alike.
"""

from typing import Any

import numpy as np

from onnx_policy import ExportError

CARRY_OVER = (
    "Give model.get_env(), or carry the statistics over, as by VecNormalize.load(path, env) or "
    "by setting obs_rms."
)


def check_statistics(model: Any, layers: list[Any]) -> None:
    """Refuse an environment whose running statistics are missing, new or another's."""
    given = [each for layer in layers for each in _statistics(layer)]
    trained = getattr(model, "get_vec_normalize_env", lambda: None)()
    if trained is not None:
        if not all(any(_same(ours, theirs) for ours in given) for theirs in _statistics(trained)):
            raise ExportError(
                f"This environment lacks the statistics of the model's VecNormalize.\n{CARRY_OVER}"
            )
    elif _was_saved_under_vec_normalize(model) and not any(hasattr(x, "norm_obs") for x in layers):
        raise ExportError(
            "The model was trained under VecNormalize, which this environment lacks.\n"
            f"{CARRY_OVER} If it scaled only rewards, add one with norm_obs=False."
        )
    if getattr(model, "num_timesteps", 1) and any(each.count < 2 for each in given):
        raise ExportError(f"This environment's normaliser has seen no training.\n{CARRY_OVER}")


def _statistics(layer: Any) -> list[Any]:
    held = vars(layer).get("obs_rms") if vars(layer).get("norm_obs", True) else None
    return list(held.values()) if isinstance(held, dict) else [] if held is None else [held]


def _same(ours: Any, theirs: Any) -> bool:
    return np.array_equal(ours.mean, theirs.mean) and np.array_equal(ours.var, theirs.var)


def _was_saved_under_vec_normalize(model: Any) -> bool:
    """Only then does an on-policy model keep this. An off-policy one always does."""
    return hasattr(model, "gae_lambda") and (model._last_original_obs is not None)
