"""The paper's Figures 4 and 5, and one more: reward during training, with the goal in any room."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from onnx_policy.files import replacing
from playsense.experiments.hearing.conditions import CONDITIONS
from playsense.experiments.hearing.protocol import Agent, Cells
from playsense.experiments.hearing.runs import CURVE_STEPS
from playsense.intervals import mean_interval

_PIECES = 30  # A curve is drawn in so many, over the paper's noisy point for every 2,000 steps.


class Plot(NamedTuple):
    """A figure."""

    title: str
    conditions: Sequence[str]
    published: dict[str, int]  # The last rewards, as the paper's text gives them.
    beside: Sequence[str] = ()  # Conditions that are shown only for comparison.


PLOTS = {
    "figure4": Plot(
        "Figure 4: hearing on every step",
        ("vision", "raw", "pitch"),
        {"vision": -1500, "with audio": -750},
    ),
    "figure5": Plot(
        "Figure 5: hearing on some steps",
        ("raw-20", "raw-50", "pitch-20", "pitch-50"),
        {"audio on some steps": -1000, "on all": -800},
        beside=("vision", "raw", "pitch"),
    ),
    "ours": Plot(
        "Our settings, and our hearing",
        [name for name in CONDITIONS if name.startswith(("tuned", "binaural"))],
        {"its best": -750},
    ),
}


def draw(cells: Cells, folder: Path, prefix: str, label: str) -> list[Path]:
    """Write each figure that has a curve to show, and return their paths."""
    paths = []
    for name, plot in PLOTS.items():
        if any((each, "any-room") in cells for each in plot.conditions):
            figure = Figure((8, 4.5), layout="constrained")
            axes = figure.add_subplot(xlabel="Training steps", ylabel="Mean reward of an episode")
            axes.set_title(f"{plot.title}\n{label}".strip())
            for number, each in enumerate((*plot.beside, *plot.conditions)):
                if agents := cells.get((each, "any-room")):
                    _draw_curve(axes, CONDITIONS[each].title, agents, f"C{number}")
            for (words, reward), style in zip(plot.published.items(), (":", "--"), strict=False):
                axes.axhline(reward, color="0.3", ls=style, label=f"The paper at its end: {words}")
            axes.set(xlim=(0, None), ylim=(-2150, 0))
            figure.legend(loc="outside lower center", ncols=3, fontsize="small", frameon=False)
            paths.append(folder / f"{prefix}{name}.png")
            with replacing(paths[-1]) as draft:
                figure.savefig(draft, dpi=110)
    return paths


def _draw_curve(axes: Axes, title: str, agents: Sequence[Agent], colour: str) -> None:
    """Draw the mean of the seeds, with its interval if there are several."""
    steps = np.arange(0, agents[0].training.learner.steps, CURVE_STEPS) + CURVE_STEPS
    rewards = np.array([np.interp(steps, *np.transpose(agent.curve)) for agent in agents])
    axes.plot(steps, rewards.mean(axis=0), color=colour, alpha=0.2, linewidth=0.6)
    middles, rewards = _in_pieces(steps), _in_pieces(rewards.T)
    label = f"{title} ({len(agents)} seed{'s' * (len(agents) > 1)})"
    axes.plot(middles, rewards.mean(axis=1), ".-", color=colour, markersize=3, label=label)
    if len(agents) > 1:
        low, high = np.transpose([mean_interval(point) for point in rewards.tolist()])
        axes.fill_between(middles, low, high, color=colour, alpha=0.15, linewidth=0)


def _in_pieces(points: NDArray[np.generic]) -> NDArray[np.float64]:
    pieces = np.array_split(points, min(_PIECES, len(points)))
    return np.array([piece.mean(axis=0) for piece in pieces])
