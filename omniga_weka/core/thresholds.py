"""From probabilities to labels: decision thresholds, and how they are tuned.

Only + - * / and sqrt are used: they round alike on every machine, and exp and log do not.
"""

from collections.abc import Sequence

import numpy as np

from omniga_weka.core.arithmetic import significant
from omniga_weka.core.calibration import calibrate
from omniga_weka.core.metrics import METRICS
from omniga_weka.core.scores import Counts
from omniga_weka.core.table import Bools, Floats, Ints, Table

_LEVELS = 1600
_REACH = 600  # Levels, over the square root of the rows.
_REACH_RANGE = (2, 66)
_EVEN_MISFIT = 5.0  # At which labels and probabilities count alike.
_LEAST_RECALL = 0.1
_HIGHEST = 0.999


def _level_of(probability: Floats) -> Ints:
    """Even steps in the fourth root of the odds are nearly even in their logarithm."""
    probability = np.clip(probability, 0, 1)
    yes, no = np.sqrt(np.sqrt(probability)), np.sqrt(np.sqrt(1 - probability))
    return np.asarray(np.minimum(yes / (yes + no) * _LEVELS, _LEVELS - 1), dtype=np.int64)


def _probability_at(level: int) -> float:
    return level**4 / (level**4 + (_LEVELS - level) ** 4)


def _misfit(probability: Floats, truth: Bools, weights: Floats, level: Ints) -> float:
    """Chi-squared, of the labels' rate and of its rise with the level. About 2 if calibrated."""
    errors, variances = weights * (truth - probability), weights * probability * (1 - probability)
    variances += 1e-9
    centred = level - np.sum(level * variances) / variances.sum()
    scores = [(np.sum(errors * x), np.sum(variances * x * x) + 1e-9) for x in (1, centred)]
    return float(sum(score * score / variance for score, variance in scores))


def tune_threshold(probability: Floats, truth: Bools, weights: Floats, metric: str) -> float:
    """The threshold with the best metric, smoothed, to the three digits that are shown.

    The best cut of the labels is mostly luck, so a row counts as its probability, and as its label
    only as far as the labels belie the probabilities. It is spread over nearby thresholds. Near is
    a matter of odds: for a rare class, 0.002 and 0.02 are far apart.
    """
    level = _level_of(probability)
    misfit = _misfit(probability, truth, weights / weights.mean(), level)
    belief = probability + (truth - probability) * misfit / (misfit + _EVEN_MISFIT)
    # As many rows of two equal classes would tell as much.
    rows = max(1.0, 4 * int(truth.sum()) * int((~truth).sum()) / len(truth))
    reach = int(np.clip(_REACH / np.sqrt(rows), *_REACH_RANGE))

    def below_and_from_each_level(mass: Floats) -> list[Floats]:
        counts = np.pad(np.bincount(level, mass * weights, _LEVELS), reach, mode="symmetric")
        spread = sum(
            (reach + 1 - abs(offset - reach)) * counts[offset : offset + _LEVELS]
            for offset in range(2 * reach + 1)
        )
        above = np.cumsum(np.asarray(spread)[::-1])[::-1]
        return [above[0] - above, above]

    matrix = np.array([below_and_from_each_level(mass) for mass in (1 - belief, belief)])
    # No threshold changes AUC, so its labels are those that suit F1.
    scores = METRICS["f1" if metric == "auc" else metric].formula(Counts(matrix, positive=1))
    if metric == "precision":  # It would be highest for a model that calls almost nothing positive.
        found = matrix[1, 1]
        scores[found < _LEAST_RECALL * found[0]] = -np.inf
    best = np.flatnonzero(scores[1:] == scores[1:].max()) + 1
    # If every row should be positive, a threshold near 0 would let this class swamp any others.
    chosen = best[-1] if best[0] == 1 else best[len(best) // 2]
    return min(significant(_probability_at(int(chosen)), 3), _HIGHEST)


def uses_thresholds(metric: str) -> bool:
    """Of several classes, the most probable is the best answer for two metrics, and only them."""
    return metric not in ("accuracy", "auc")


def choose_among(probabilities: Floats, thresholds: list[float], metric: str) -> Ints:
    """Of more than two classes, the one that is most probable relative to its threshold."""
    relative = probabilities / thresholds if uses_thresholds(metric) else probabilities
    return np.asarray(relative.argmax(axis=1))


def tune_thresholds(table: Table, out_of_fold: Floats, metric: str) -> tuple[float, ...]:
    """The positive class's or, of more than two classes, each one's against the rest."""
    count = len(table.schema.labels)
    return tuple(
        tune_threshold(out_of_fold[:, label], table.classes == label, table.weights, metric)
        for label in ([table.schema.positive] if count == 2 else range(count))
    )


def at_threshold(probabilities: Floats, threshold: float, positive: int) -> Ints:
    return np.where(probabilities[:, positive] >= threshold, positive, 1 - positive)


def decide(probabilities: Floats, thresholds: Sequence[float], positive: int, metric: str) -> Ints:
    if len(thresholds) == 1:
        return at_threshold(probabilities, thresholds[0], positive)
    return choose_among(probabilities, list(thresholds), metric)


def tuned_classes(table: Table, out_of_fold: Floats, new: Floats, metric: str) -> Ints:
    """Classes for `new` probabilities of any model, tuned as the cv protocol tunes its blend."""
    out_of_fold, new = np.clip(out_of_fold, 0, 1), np.clip(new, 0, 1)
    calibration = calibrate(out_of_fold, table.classes, table.weights)
    thresholds = tune_thresholds(table, calibration.apply(out_of_fold), metric)
    return decide(calibration.apply(new), thresholds, table.schema.positive, metric)
