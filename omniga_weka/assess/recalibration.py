"""Calibration slope and intercept: logistic regressions of the outcome on the predicted log odds.

A bootstrap needs a thousand of each, so all are solved at once, a line of `weights` each.
"""

import numpy as np
from scipy.special import expit, logit

from omniga_weka.core.table import Bools, Floats

_MARGIN = 1e-6  # Probabilities of 0 and 1 have no log odds.
_MOST_STEPS = 100
_LONGEST_STEP = 2.0
_TOLERANCE = 1e-4  # Of Newton's last step, which leaves an error of about its square.


def _log_odds(scores: Floats) -> Floats:
    return np.asarray(logit(np.clip(scores, _MARGIN, 1 - _MARGIN)))


def slope(truth: Bools, scores: Floats, weights: Floats) -> Floats:
    """1 if the risks are as spread out as they should be, and less if they are too extreme."""
    odds = _log_odds(scores)

    def rises_above(one: Bools, other: Bools) -> Bools:
        highest = np.where(one & (weights > 0), odds, -np.inf).max(axis=-1)
        return np.asarray(highest > np.where(other & (weights > 0), odds, np.inf).min(axis=-1))

    # Unless the classes overlap, no slope fits best.
    overlap = rises_above(truth, ~truth) & rises_above(~truth, truth)
    scale = odds.std() or 1.0
    columns = np.array([(odds - odds.mean()) / scale, np.ones(len(odds))])
    return _first_coefficient(truth, columns, 0 * odds, weights, overlap) / scale


def intercept(truth: Bools, scores: Floats, weights: Floats) -> Floats:
    """With the slope held at 1: above 0 if the risks are too low, and below if too high."""
    both = (weights @ truth > 0) & (weights @ ~truth > 0)
    return _first_coefficient(truth, np.ones((1, len(truth))), _log_odds(scores), weights, both)


def _first_coefficient(
    truth: Bools, columns: Floats, offset: Floats, weights: Floats, solvable: Bools
) -> Floats:
    """By Newton's method, and NaN where that finds none."""
    lines, size = np.atleast_2d(weights), len(columns)
    products = (columns[:, np.newaxis] * columns).reshape(size**2, -1)
    found, unsolved = np.zeros((len(lines), size)), np.flatnonzero(solvable)
    found[~np.atleast_1d(solvable)] = np.nan
    for _ in range(_MOST_STEPS):
        if not len(unsolved):
            break
        fit, own = expit(offset + found[unsolved] @ columns), lines[unsolved]
        gradient = (own * (truth - fit)) @ columns.T
        curvature = ((own * fit * (1 - fit)) @ products.T).reshape(-1, size, size)
        step = (np.linalg.pinv(curvature, hermitian=True) @ gradient[..., np.newaxis])[..., 0]
        length = np.abs(step).max(axis=1)
        found[unsolved] += step / np.maximum(length / _LONGEST_STEP, 1)[:, np.newaxis]
        unsolved = unsolved[length > _TOLERANCE]
    found[unsolved] = np.nan
    return found[:, 0].reshape(weights.shape[:-1])
