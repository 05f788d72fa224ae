"""The one definition of each metric, for any number of classes, from weighted counts.

With two classes, F1, precision and AUC are the positive class's. With more, they are plain means
over the classes that occur, each against the rest. An undefined ratio counts as 0.

A search scores thousands of candidates and whole threshold sweeps at once, which scikit-learn's
functions are too slow for. Only exactly rounded arithmetic is used, so every machine agrees.
"""

import numpy as np
from numpy.typing import ArrayLike

from omniga_weka.data.model import Prediction
from omniga_weka.data.table import Bools, Floats, Ints

METRICS = ("f1", "accuracy", "precision", "balanced_accuracy", "mcc", "auc")


def _ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    return np.asarray(np.divide(top, np.where(np.greater(bottom, 0), bottom, np.inf)))


def _mean_where(by_class: Floats, present: Bools) -> Floats:
    return _ratio(np.sum(by_class * present, axis=0), present.sum(axis=0))


def confusion_matrix(truth: Ints, prediction: Prediction, weights: Floats) -> Floats:
    """True classes down, predicted classes across."""
    count = prediction.probabilities.shape[1]
    cells = np.bincount(truth * count + prediction.classes, weights, minlength=count**2)
    return cells.reshape(count, count).astype(np.float64)


def confusion_score(metric: str, matrix: Floats, positive: int) -> Floats:
    """Any of `METRICS` but AUC. A third axis of `matrix` holds many candidates."""
    actual, chosen, right = matrix.sum(axis=1), matrix.sum(axis=0), matrix.diagonal().T
    total, present = actual.sum(axis=0), actual > 0
    match metric:
        case "f1" | "precision":
            each = _ratio(2 * right, actual + chosen) if metric == "f1" else _ratio(right, chosen)
            return each[positive] if len(matrix) == 2 else _mean_where(each, present)
        case "accuracy":
            return _ratio(right.sum(axis=0), total)
        case "balanced_accuracy":
            return _mean_where(_ratio(right, actual), present)
        case "mcc":
            spreads = [
                np.sum(side * (side.sum(axis=0) - side), axis=0) for side in (actual, chosen)
            ]
            agreement = np.sum(right * total - actual * chosen, axis=0)
            return _ratio(agreement, np.sqrt(spreads[0] * spreads[1]))
    raise ValueError(f"{metric!r} does not follow from a confusion matrix")


def area_under_roc(truth: Bools, scores: Floats, weights: Floats) -> float:
    _, level = np.unique(scores, return_inverse=True)
    positives = np.bincount(level, weights * truth)
    negatives = np.bincount(level, weights * ~truth)
    ordered_pairs = np.sum(positives * (np.cumsum(negatives) - negatives / 2))
    return float(_ratio(ordered_pairs, positives.sum() * negatives.sum()))


def score(
    metric: str, truth: Ints, prediction: Prediction, weights: Floats, positive: int
) -> float:
    """One of `METRICS`. AUC reads the probabilities, and the others read the chosen classes."""
    if metric != "auc":
        return float(
            confusion_score(metric, confusion_matrix(truth, prediction, weights), positive)
        )
    scores = prediction.probabilities
    labels = [positive] if scores.shape[1] == 2 else np.unique(truth).tolist()
    return float(np.mean([area_under_roc(truth == at, scores[:, at], weights) for at in labels]))


def binary_score(
    metric: str, truth: Bools, predicted: Bools, probability: Floats, weights: Floats
) -> float:
    """`score`, from what is said of the positive class alone."""
    both = np.column_stack([1 - probability, probability])
    prediction = Prediction(both, predicted.astype(np.int64))
    return score(metric, truth.astype(np.int64), prediction, weights, 1)
