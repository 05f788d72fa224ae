"""The arithmetic behind the table of metrics, for any number of classes, from weighted counts.

With two classes, F1, precision and AUC are the positive class's. With more, they are plain means
over the classes that occur, each against the rest. An undefined ratio counts as 0.

A search scores thousands of candidates and whole threshold sweeps at once, which scikit-learn's
functions are too slow for. Only exactly rounded arithmetic is used, so every machine agrees.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from omniga_weka.core.metrics import METRICS
from omniga_weka.core.model import Prediction
from omniga_weka.core.table import Bools, Floats, Ints


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    return np.asarray(np.divide(top, np.where(np.greater(bottom, 0), bottom, np.inf)))


def totals(bins: Ints, weights: Floats, count: int) -> Floats:
    """The weight in each of `count` bins. Here and below, `weights` may have a line a resample."""
    if weights.ndim == 1:
        return np.bincount(bins, weights, count).astype(np.float64, copy=False)
    apart = bins + count * np.arange(len(weights))[:, np.newaxis]
    return totals(apart.ravel(), weights.ravel(), count * len(weights)).reshape(-1, count)


def confusion_matrix(truth: Ints, prediction: Prediction, weights: Floats) -> Floats:
    """True classes down, predicted classes across, and any resamples along a third axis."""
    count = prediction.probabilities.shape[1]
    cells = totals(truth * count + prediction.classes, weights, count**2)
    return cells.T.reshape(count, count, *weights.shape[:-1])


def by_score(truth: Bools, scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weight of the positives and of the negatives at each distinct score, lowest first."""
    levels, level = np.unique(scores, return_inverse=True)
    both = totals(level + len(levels) * ~truth, weights, 2 * len(levels))
    return both[..., : len(levels)], both[..., len(levels) :]


def area_under_roc(truth: Bools, scores: Floats, weights: Floats) -> Floats:
    positives, negatives = by_score(truth, scores, weights)
    ordered_pairs = np.sum(positives * (np.cumsum(negatives, axis=-1) - negatives / 2), axis=-1)
    return ratio(ordered_pairs, positives.sum(axis=-1) * negatives.sum(axis=-1))


class Counts:
    """Each class's weight: `actual`, `chosen`, and both. A third axis holds many candidates.

    A metric of probabilities needs the `rows` too: their classes, probabilities and weights.
    """

    area_under_roc = staticmethod(area_under_roc)

    def __init__(self, matrix: Floats, positive: int, *rows: Any) -> None:
        self.actual, self.chosen = matrix.sum(axis=1), matrix.sum(axis=0)
        self.right, self.positive, self.rows = matrix.diagonal().T, positive, rows

    def of_all_rows(self, part: Floats) -> Floats:
        return ratio(part.sum(axis=0), self.actual.sum(axis=0))

    def of_classes(self, top: Floats, bottom: Floats) -> Floats:
        present = self.actual > 0
        return ratio(np.sum(ratio(top, bottom) * present, axis=0), present.sum(axis=0))

    def of_positives(self, top: Floats, bottom: Floats) -> Floats:
        two = len(top) == 2
        return ratio(top, bottom)[self.positive] if two else self.of_classes(top, bottom)

    def of_probabilities(self, measure: Callable[[Bools, Floats, Floats], Floats]) -> Floats:
        truth, scores, weights = self.rows
        if len(self.actual) == 2:
            return measure(truth == self.positive, scores[:, self.positive], weights)
        labels = np.unique(truth)
        each = np.array([measure(truth == at, scores[:, at], weights) for at in labels])
        present = self.actual[labels] > 0
        return ratio(np.sum(each * present, axis=0), present.sum(axis=0))

    def correlation(self) -> Floats:
        sides = (self.actual, self.chosen)
        spreads = [np.sum(side * (side.sum(axis=0) - side), axis=0) for side in sides]
        agreement = np.sum(self.right * self.actual.sum(axis=0) - self.actual * self.chosen, axis=0)
        return ratio(agreement, np.sqrt(spreads[0] * spreads[1]))


def score(
    metric: str, truth: Ints, prediction: Prediction, weights: Floats, positive: int
) -> float:
    matrix = confusion_matrix(truth, prediction, weights)
    counts = Counts(matrix, positive, truth, prediction.probabilities, weights)
    return float(METRICS[metric].formula(counts))


def binary_score(
    metric: str, truth: Bools, predicted: Bools, probability: Floats, weights: Floats
) -> float:
    """`score`, from what is said of the positive class alone."""
    both = np.column_stack([1 - probability, probability])
    prediction = Prediction(both, predicted.astype(np.int64))
    return score(metric, truth.astype(np.int64), prediction, weights, 1)
