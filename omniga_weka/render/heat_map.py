"""The heat map of feature importance."""

from collections.abc import Sequence

from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import PercentFormatter

from omniga_weka.core.view import Panel

_INCHES_PER_FEATURE = 0.24
_LONGEST_NAME = 40


def shortened(name: str, longest: int = _LONGEST_NAME) -> str:
    half = longest // 2
    return name if len(name) <= longest else f"{name[:half]}…{name[-half:]}"


def draw(panels: Sequence[Panel], order: str = "sorted for each feature") -> Figure:
    lines = [max(len(panel.names), 2) for panel in panels]
    height = _INCHES_PER_FEATURE * sum(lines) + 0.8 * len(panels) + 1.3
    figure = Figure(figsize=(8, height), layout=ConstrainedLayoutEngine(w_pad=0.15, h_pad=0.1))
    grid = figure.subplots(len(panels) + 1, height_ratios=[*lines, 0.5])
    colours = ScalarMappable(Normalize(0, 1), "Blues")
    for panel, axes in zip(panels, grid, strict=False):
        # parse_math=False: a name such as "cost in $ or US$" is text, and no formula.
        axes.set_title(panel.title, loc="left", fontsize=11, parse_math=False)
        if not panel.names:
            axes.text(0.5, 0.5, "no clause was archived", ha="center", va="center", color="grey")
            axes.set(xticks=[], yticks=[])
            continue
        count = len(panel.names)
        axes.imshow(
            panel.shares,
            cmap=colours.cmap,
            norm=colours.norm,
            aspect="auto",
            interpolation="nearest",
            extent=(0, 1, count - 0.5, -0.5),
        )
        axes.hlines([line + 0.5 for line in range(count - 1)], 0, 1, color="white", linewidth=1.5)
        axes.set_yticks(range(count), map(shortened, panel.names), parse_math=False)
        for name, important in zip(axes.get_yticklabels(), panel.important, strict=True):
            name.set_fontweight("bold" if important else "normal")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.tick_params(axis="y", length=0, pad=6)
        axes.spines[:].set_visible(False)
    grid[0].set_title("bold: important", loc="right", fontsize=9, color="dimgrey")
    grid[-2].set_xlabel(f"Rows of the class, {order}")
    figure.colorbar(
        colours,
        cax=grid[-1],
        orientation="horizontal",
        label="Share of a row's matching clauses that use the feature",
    )
    return figure
