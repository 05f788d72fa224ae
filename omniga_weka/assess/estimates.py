"""Intervals over outer folds."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from omniga_weka.core.chance import STANDARD_ERRORS
from omniga_weka.core.table import Floats


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float


def _share_of_variance(count: int, folds: int) -> float:
    """The variance of a mean of `count` fold scores, over that of one score.

    Folds share training rows, so it takes the correction of Nadeau and Bengio (2003), as in the
    corrected t-test of Weka's Experimenter.
    """
    return 1 / count + 1 / (folds - 1)


def folds_beat_chance(leads: Floats, folds: int) -> bool:
    """From each fold's `lead_over_chance`, whose variance by chance is known to be 1."""
    return bool(leads.mean() > STANDARD_ERRORS * math.sqrt(_share_of_variance(len(leads), folds)))


def estimate(scores: Floats, folds: int, floor: float = 0.0, ceiling: float = 1.0) -> Estimate:
    """The mean of fold scores with its 95% interval, cut to the range that they can have."""
    scores = scores[~np.isnan(scores)]
    if len(scores) < 2:
        return Estimate(float(scores[0]) if len(scores) else math.nan, math.nan, math.nan)
    variance = scores.var(ddof=1) * _share_of_variance(len(scores), folds)
    mean, margin = float(scores.mean()), float(stdtrit(len(scores) - 1, 0.975) * np.sqrt(variance))
    return Estimate(mean, max(floor, mean - margin), min(ceiling, mean + margin))
