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


def _ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    return np.asarray(np.divide(top, np.where(np.greater(bottom, 0), bottom, np.inf)))


def confusion_matrix(truth: Ints, prediction: Prediction, weights: Floats) -> Floats:
    """True classes down, predicted classes across."""
    count = prediction.probabilities.shape[1]
    cells = np.bincount(truth * count + prediction.classes, weights, minlength=count**2)
    return cells.reshape(count, count).astype(np.float64)


def area_under_roc(truth: Bools, scores: Floats, weights: Floats) -> float:
    _, level = np.unique(scores, return_inverse=True)
    positives = np.bincount(level, weights * truth)
    negatives = np.bincount(level, weights * ~truth)
    ordered_pairs = np.sum(positives * (np.cumsum(negatives) - negatives / 2))
    return float(_ratio(ordered_pairs, positives.sum() * negatives.sum()))


class Counts:
    """Each class's weight: `actual`, `chosen`, and both. A third axis holds many candidates.

    A metric of probabilities needs the `rows` too: their classes, probabilities and weights.
    """

    area_under_roc = staticmethod(area_under_roc)

    def __init__(self, matrix: Floats, positive: int, *rows: Any) -> None:
        self.actual, self.chosen = matrix.sum(axis=1), matrix.sum(axis=0)
        self.right, self._positive, self._rows = matrix.diagonal().T, positive, rows

    def of_all_rows(self, part: Floats) -> Floats:
        return _ratio(part.sum(axis=0), self.actual.sum(axis=0))

    def of_classes(self, top: Floats, bottom: Floats) -> Floats:
        present = self.actual > 0
        return _ratio(np.sum(_ratio(top, bottom) * present, axis=0), present.sum(axis=0))

    def of_positives(self, top: Floats, bottom: Floats) -> Floats:
        two = len(top) == 2
        return _ratio(top, bottom)[self._positive] if two else self.of_classes(top, bottom)

    def of_probabilities(self, measure: Callable[[Bools, Floats, Floats], float]) -> float:
        truth, scores, weights = self._rows
        labels = [self._positive] if len(self.actual) == 2 else np.unique(truth).tolist()
        return float(np.mean([measure(truth == at, scores[:, at], weights) for at in labels]))

    def correlation(self) -> Floats:
        sides = (self.actual, self.chosen)
        spreads = [np.sum(side * (side.sum(axis=0) - side), axis=0) for side in sides]
        agreement = np.sum(self.right * self.actual.sum(axis=0) - self.actual * self.chosen, axis=0)
        return _ratio(agreement, np.sqrt(spreads[0] * spreads[1]))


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
