"""The paper's Figure 2: each model's test F1 on each dataset."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from reproduce.table2.paper import MODELS
from reproduce.table2.summary import Summary, in_order

# The paper's hues, in shades that colour-blind readers can tell apart.
_COLOURS = ("#56B4E9", "#009E73", "#F0C93D", "#D55E00", "#5B2C83")
_BAR = 0.16
_BACKING = {"facecolor": "white", "linewidth": 0, "pad": 0.3}


def draw(summaries: Sequence[Summary], caption: str, path: Path) -> None:
    ordered = in_order(summaries)
    figure = Figure(figsize=(max(7, 1 + 1.35 * len(ordered)), 4.4), layout="constrained")
    axes = figure.subplots()
    places = np.arange(len(ordered))
    for number, (model, colour) in enumerate(zip(MODELS, _COLOURS, strict=True)):
        scores = 100 * np.array([summary.scores(model) for summary in ordered])
        means, highest = scores.mean(axis=1), scores.max(axis=1)
        at = places + (number - len(MODELS) // 2) * _BAR
        axes.bar(at, means, _BAR * 0.92, color=colour, label=model)
        axes.vlines(at, scores.min(axis=1), highest, color="0.15", linewidth=0.9)
        for x, mean, top in zip(at, means, highest, strict=True):
            axes.text(
                x, top + 1, f"{mean:.0f}", ha="center", va="bottom", fontsize=7, bbox=_BACKING
            )
    names = [textwrap.fill(summary.name, 16) for summary in ordered]
    axes.set_xticks(places, names, parse_math=False)
    margin = max(0.55, (4 - len(ordered)) / 2)
    axes.set(ylabel="Test F1 (%)", ylim=(0, 106), xlim=(-margin, len(ordered) - 1 + margin))
    axes.set_xlabel(caption, fontsize=8, color="0.3", labelpad=8)
    axes.set_axisbelow(True)
    axes.grid(axis="y", color="0.9")
    axes.tick_params(length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(MODELS), frameon=False)
    figure.savefig(path, dpi=160)
