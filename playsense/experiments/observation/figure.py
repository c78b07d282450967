"""F1 against the number of training examples."""

from pathlib import Path

from matplotlib.figure import Figure

from onnx_policy.files import replacing
from playsense.experiments.observation.plan import (
    OURS,
    PUBLISHED,
    PUBLISHED_EXAMPLES,
    STAND_IN,
    Plan,
)
from playsense.experiments.observation.stages import Findings


def draw(plan: Plan, found: Findings, path: Path) -> None:
    """Write a PNG, with a line for each model."""
    sizes, figure = plan.course.sizes, Figure((8, 4.5), layout="constrained")
    axes = figure.add_subplot(xlabel="Training examples", ylabel="Overall F1", xscale="log")
    tested = f"One seed, tested on {plan.test_examples:,} examples from other matches"
    axes.set_title(f"{plan.course.label}\n{tested}".strip())
    for model, f1 in found.curve.items():
        axes.plot(
            sizes, f1, ".-", label="Ours" if model == OURS else f"The paper's recipe, {model}"
        )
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
