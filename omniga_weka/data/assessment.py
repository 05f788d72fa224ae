"""Metrics of a finished model, for any number of classes, and intervals over outer folds."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from omniga_weka.data.metrics import METRICS, score
from omniga_weka.data.model import Prediction
from omniga_weka.data.table import Floats, Ints


def assess(truth: Ints, prediction: Prediction, weights: Floats, positive: int) -> dict[str, float]:
    """All of `METRICS`, with NaN for those that these rows cannot measure."""
    scores = {metric: score(metric, truth, prediction, weights, positive) for metric in METRICS}
    if len(np.unique(truth)) < 2:
        scores |= dict.fromkeys(("balanced_accuracy", "mcc", "auc"), math.nan)
    if prediction.probabilities.shape[1] == 2 and positive not in truth:
        scores |= dict.fromkeys(("f1", "precision"), math.nan)
    return scores


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float


def estimate(scores: Floats, folds: int, floor: float = 0.0) -> Estimate:
    """The mean of fold scores with its 95% interval, cut to the range from `floor` to 1.

    Folds share training rows, so the variance takes the correction of Nadeau and Bengio (2003),
    as in the corrected t-test of Weka's Experimenter.
    """
    scores = scores[~np.isnan(scores)]
    if len(scores) < 2:
        return Estimate(float(scores[0]) if len(scores) else math.nan, math.nan, math.nan)
    variance = scores.var(ddof=1) * (1 / len(scores) + 1 / (folds - 1))
    mean, margin = float(scores.mean()), float(stdtrit(len(scores) - 1, 0.975) * np.sqrt(variance))
    return Estimate(mean, max(floor, mean - margin), min(1.0, mean + margin))
