"""F1 against the number of training examples."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from onnx_policy.files import replacing
from playsense.experiments.observation.plan import (
    MODELS,
    OURS,
    PUBLISHED,
    PUBLISHED_EXAMPLES,
    STAND_IN,
    Plan,
)
from playsense.experiments.observation.stages import Findings
from playsense.experiments.observation.tables import Estimate


def draw(plan: Plan, found: Findings, path: Path) -> None:
    """Write a PNG: each model's mean over the seeds, and each seed's own F1."""
    sizes, figure = plan.course.sizes, Figure((8, 4.5), layout="constrained")
    axes = figure.add_subplot(xlabel="Training examples", ylabel="Overall F1", xscale="log")
    tested = f"{plan.test_examples:,} examples from other matches. A dot is a seed"
    axes.set_title(f"{plan.course.label}\nTested on {tested}.".strip())
    for number, model in enumerate(MODELS):
        means, _, by_seed = zip(
            *(Estimate.of(found, model, size=place) for place in range(len(sizes))), strict=True
        )
        name = "Ours" if model == OURS else f"The paper's recipe, {model}"
        axes.plot(sizes, means, color=f"C{number}", label=name)
        axes.plot(sizes, np.array(by_seed), ".", color=f"C{number}", markersize=4)
    published = PUBLISHED["combined"]["macro"]
    axes.plot(PUBLISHED_EXAMPLES, published, "k*", markersize=9, label="Combined, as published")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.set_ylim(top=1.02)
    axes.grid(alpha=0.25)
    figure.legend(
        loc="outside lower center", ncols=3, fontsize="small", frameon=False, title=STAND_IN
    )
    with replacing(path) as draft:
        figure.savefig(draft, dpi=110)
