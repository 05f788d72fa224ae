"""Every figure that is reported of a finished model: the search's metrics, and a paper's."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from omniga_weka.assess import recalibration
from omniga_weka.core.metrics import METRICS, Metric
from omniga_weka.core.model import Prediction
from omniga_weka.core.scores import Counts, by_score, confusion_matrix, ratio
from omniga_weka.core.table import Bools, Floats, Ints

_LEAST_PROBABILITY = float(np.finfo(np.float64).eps)  # As in scikit-learn's log loss.


def _of_negatives(counts: Counts, side: Floats) -> Floats:
    """The true negatives' share of the rows that `side`, actual or chosen, calls negative."""
    others = side.sum(axis=0) - side
    wrong = (counts.actual + counts.chosen - side) - counts.right
    share = counts.of_positives(np.maximum(others - wrong, 0), others)
    return np.where(others[counts.positive] > 0, share, np.nan) if len(side) == 2 else share


def _mean(values: Floats | Bools, weights: Floats) -> Floats:
    return ratio(weights @ values, weights.sum(axis=-1))


def _average_precision(truth: Bools, scores: Floats, weights: Floats) -> Floats:
    positives, negatives = by_score(truth, -scores, weights)
    precision = ratio(np.cumsum(positives, axis=-1), np.cumsum(positives + negatives, axis=-1))
    return ratio(np.sum(positives * precision, axis=-1), positives.sum(axis=-1))


def _brier(truth: Bools, scores: Floats, weights: Floats) -> Floats:
    return _mean((scores - truth) ** 2, weights)


def _log_loss(counts: Counts) -> Floats:
    truth, probabilities, weights = counts.rows
    given = probabilities[np.arange(len(truth)), truth]
    return _mean(-np.log(np.clip(given, _LEAST_PROBABILITY, 1)), weights)


def _observed_over_expected(truth: Bools, scores: Floats, weights: Floats) -> Floats:
    expected = weights @ scores
    return np.where(expected > 0, ratio(weights @ truth, expected), np.nan)


def _calibration(
    title: str, measure: Callable[[Bools, Floats, Floats], Floats], floor: float
) -> Metric:
    """In a mean over classes, risks that are too high would cancel those that are too low."""

    def formula(counts: Counts) -> Floats:
        if len(counts.actual) == 2:
            return counts.of_probabilities(measure)
        return np.full(counts.actual.shape[1:], np.nan)

    return Metric(title, formula, "two classes", floor, math.inf)


CALIBRATION = {
    "calibration_slope": _calibration("Calibration slope", recalibration.slope, -math.inf),
    "calibration_intercept": _calibration(
        "Calibration intercept", recalibration.intercept, -math.inf
    ),
    "observed_over_expected": _calibration("Observed / expected", _observed_over_expected, 0),
}
FIGURES = {
    **METRICS,
    "sensitivity": Metric("Sensitivity", lambda c: c.of_positives(c.right, c.actual), "positives"),
    "specificity": Metric("Specificity", lambda c: _of_negatives(c, c.actual), "negatives"),
    "npv": Metric("NPV", lambda c: _of_negatives(c, c.chosen), "negatives"),
    "average_precision": Metric(
        "Average precision", lambda c: c.of_probabilities(_average_precision), "two classes"
    ),
    "brier": Metric("Brier score", lambda c: c.of_probabilities(_brier)),
    "log_loss": Metric("Log loss", _log_loss, ceiling=math.inf),
    **CALIBRATION,
}


def titles(classes: int) -> dict[str, str]:
    """Of the figures that exist for so many classes."""
    shown = (name for name in FIGURES if classes == 2 or name not in CALIBRATION)
    return {name: FIGURES[name].title for name in shown}


def figures_of(counts: Counts, held: Bools, names: Iterable[str]) -> dict[str, Floats]:
    """`held` says which classes the rows hold. A figure that they cannot measure is NaN."""
    several, two = held.sum(axis=0) > 1, len(held) == 2
    measured = {
        "": True,
        "two classes": several,
        "positives": held[counts.positive] if two else True,
        "negatives": held[1 - counts.positive] if two else several,
    }
    return {
        name: np.where(measured[FIGURES[name].needs], FIGURES[name].formula(counts), np.nan)
        for name in names
    }


def assess(
    truth: Ints,
    prediction: Prediction,
    weights: Floats,
    positive: int,
    names: Iterable[str] = tuple(FIGURES),
) -> dict[str, float]:
    matrix = confusion_matrix(truth, prediction, weights)
    counts = Counts(matrix, positive, truth, prediction.probabilities, weights)
    return {name: float(x) for name, x in figures_of(counts, counts.actual > 0, names).items()}
