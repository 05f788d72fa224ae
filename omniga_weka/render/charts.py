"""Charts as inline SVG. Their legends are in the page, where long names can wrap."""

import io
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, ParamSpec

import numpy as np
from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from omniga_weka.assess.effects import Effect
from omniga_weka.assess.performance import ClassCurves
from omniga_weka.core.view import Series
from omniga_weka.render.heat_map import draw, shortened

P = ParamSpec("P")

# Okabe and Ito's palette, which colour-blind readers can tell apart. Later series are grey.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_GUIDE: dict[str, Any] = {"color": "#999999", "linestyle": "--", "linewidth": 0.8, "zorder": 1}
_DOT: dict[str, Any] = {"marker": "o", "markersize": 5, "clip_on": False}
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "omniga",  # With no date either, the same model gives the same bytes.
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
}


def colour(place: int) -> str:
    return _COLOURS[place] if place < len(_COLOURS) else "#aaaaaa"


def _svg(draw: Callable[P, Figure]) -> Callable[P, Markup]:
    @wraps(draw)
    def as_svg(*args: P.args, **kwargs: P.kwargs) -> Markup:
        out = io.StringIO()
        with style.context(["default", _STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser draws the text.
            blank = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            draw(*args, **kwargs).savefig(out, format="svg", metadata=blank)
        text = out.getvalue()
        return Markup(text[text.index("<svg") :])

    return as_svg


def _axes(x: str, y: str, size: tuple[float, float]) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size, layout="constrained")
    return figure, figure.add_subplot(xlabel=x, ylabel=y)


def _unit_square(x: str, y: str) -> tuple[Figure, Axes]:
    figure, axes = _axes(x, y, (3.2, 3.1))
    ticks = np.linspace(0, 1, 6)
    axes.set(xticks=ticks, yticks=ticks, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return figure, axes


@_svg
def roc(curves: Sequence[ClassCurves]) -> Figure:
    figure, axes = _unit_square("1 - specificity", "Sensitivity")
    axes.plot([0, 1], [0, 1], **_GUIDE)
    for place, each in enumerate(curves):
        axes.plot(*each.roc, color=colour(place))
        dot = 1 - each.figures["specificity"], each.figures["sensitivity"]
        axes.plot(*dot, color=colour(place), **_DOT)
    return figure


@_svg
def precision_recall(curves: Sequence[ClassCurves]) -> Figure:
    figure, axes = _unit_square("Recall (sensitivity)", "Precision")
    if len(curves) == 1:
        axes.axhline(curves[0].share, **_GUIDE)
    for place, each in enumerate(curves):
        axes.plot(*each.precision_recall, color=colour(place), drawstyle="steps-post")
        dot = each.figures["sensitivity"], each.figures["precision"]
        axes.plot(*dot, color=colour(place), **_DOT)
    return figure


@_svg
def calibration(curves: Sequence[ClassCurves]) -> Figure:
    figure, axes = _unit_square("Predicted probability", "Observed share")
    axes.plot([0, 1], [0, 1], **_GUIDE)
    for place, each in enumerate(curves):
        axes.plot(*each.calibration, color=colour(place), **_DOT)
    return figure


@_svg
def decision_curve(curves: ClassCurves, threshold: float | None) -> Figure:
    figure, axes = _axes("Threshold probability", "Net benefit", (3.2, 3.1))
    (thresholds, benefit), share = curves.net_benefit, curves.share
    axes.plot(thresholds, share - (1 - share) * thresholds / (1 - thresholds), **_GUIDE)
    axes.axhline(0, color="#999999", linewidth=0.8)
    axes.plot(thresholds, benefit, color=colour(0))
    if threshold is not None:
        axes.axvline(threshold, color=colour(0), linestyle=":", linewidth=1)
    # For a rare class, all that matters happens at low thresholds.
    useful = max(thresholds[benefit > 0].max(initial=0), 2 * share, threshold or 0)
    axes.set(xlim=(0, min(1, 1.1 * useful)), ylim=(-0.15 * share, 1.08 * share))
    return figure


@_svg
def effect(shown: Effect, among: Sequence[Effect], labels: Sequence[int]) -> Figure:
    """On one scale for all of `among`, so that their sizes can be compared."""
    figure, axes = _axes("", "Probability", (3.2, 2.2))
    top = max(each.probabilities[:, labels].max() for each in among)
    axes.set_ylim(0, min(1.02, 1.1 * top) or 1)
    places, line = shown.grid, "-"
    if names := [shortened(name, 14) for name in shown.categories]:
        places, line = np.arange(len(names), dtype=np.float64), ""
        slant: dict[str, Any] = {"rotation": 35, "ha": "right"}
        crowded = len(names) * max(map(len, names)) > 30
        axes.set_xticks(places, names, parse_math=False, **(slant if crowded else {}))
        axes.set_xlim(-0.5, len(names) - 0.5)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=bool((places % 1 == 0).all())))
    for place, label in enumerate(labels):
        curve = shown.probabilities[:, label]
        axes.plot(places, curve, color=colour(place), linestyle=line, **_DOT)
    return figure


@_svg
def progress(series: Sequence[Series], measure: str, step: str) -> Figure:
    figure, axes = _axes(step, measure, (4.8, 2.7))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    for place, each in enumerate(series):
        marks = _DOT if len(each.values) <= 25 else {}
        axes.plot(np.array(each.values, dtype=float), color=colour(place), **marks)
    return figure


heat_map = _svg(draw)
