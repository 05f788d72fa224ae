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

from omniga_weka.assess.performance import ClassCurves
from omniga_weka.core.view import Series
from omniga_weka.render.heat_map import draw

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
        axes.plot(1 - each.specificity, each.sensitivity, color=colour(place), **_DOT)
    return figure


@_svg
def precision_recall(curves: Sequence[ClassCurves]) -> Figure:
    figure, axes = _unit_square("Recall (sensitivity)", "Precision")
    if len(curves) == 1:
        axes.axhline(curves[0].share, **_GUIDE)
    for place, each in enumerate(curves):
        axes.plot(*each.precision_recall, color=colour(place), drawstyle="steps-post")
        axes.plot(each.sensitivity, each.precision, color=colour(place), **_DOT)
    return figure


@_svg
def calibration(curves: Sequence[ClassCurves]) -> Figure:
    figure, axes = _unit_square("Predicted probability", "Observed share")
    axes.plot([0, 1], [0, 1], **_GUIDE)
    for place, each in enumerate(curves):
        axes.plot(*each.calibration, color=colour(place), **_DOT)
    return figure


@_svg
def progress(series: Sequence[Series], measure: str) -> Figure:
    figure, axes = _axes("Generation", measure, (4.8, 2.7))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    for place, each in enumerate(series):
        marks = _DOT if len(each.values) <= 25 else {}
        axes.plot(np.array(each.values, dtype=float), color=colour(place), **marks)
    return figure


heat_map = _svg(draw)
