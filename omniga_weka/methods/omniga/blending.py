"""From trees' out-of-fold probabilities of the true class to their weights in a blend."""

import numpy as np

from omniga_weka.core.arithmetic import exp, log, product, solve
from omniga_weka.core.table import Floats, Ints

# In nats. Weights that follow the held-out rows too closely lose on new ones.
_EVENNESS = 10.0
_TRIAL_SHARE = 1 / 3
_STEPS = 30
_SETTLED = 1e-3
_LEAST_WEIGHT = 0.06


def mixed(probabilities: Floats, shares: Floats) -> Floats:
    return np.asarray(sum(share * each for share, each in zip(shares, probabilities, strict=True)))


def _weights(probabilities: Floats, rows: Floats) -> Floats:
    """Newton's method on the log likelihood plus the weights' entropy. A tree is a line."""
    shares, ones = np.full(len(probabilities), 1 / len(probabilities)), np.ones(len(probabilities))
    for _ in range(_STEPS):
        leads = probabilities / mixed(probabilities, shares) - 1
        gradient = np.sum(leads * rows, axis=1) - _EVENNESS * log(shares)
        leads *= np.sqrt(rows)
        curvature = product(leads, leads.T) + np.diag(_EVENNESS / shares)
        free, even = solve(curvature, np.column_stack([gradient, ones])).T
        step = free - even * free.sum() / even.sum()
        shares = np.maximum(shares * exp(np.clip(step / shares, -2, 1)), 1e-6)
        shares /= shares.sum()
        if np.abs(step).max() < _SETTLED:
            break
    return shares


def blend_weights(probabilities: Floats, rows: Floats, most: int) -> Floats:
    """Of `most` trees at most. One that would add almost nothing is left out, to save its cost."""
    kept, weights = np.arange(len(probabilities)), np.zeros(len(probabilities))
    while True:
        shares = _weights(probabilities[kept], rows)
        order = np.argsort(shares, kind="stable")
        slight = max(int(np.sum(shares < _LEAST_WEIGHT)), len(kept) - most)
        if slight <= 0:
            weights[kept] = shares
            return weights
        # Half at a time, because near-twins share their weight until one of them has gone.
        kept = np.sort(kept[order[(slight + 1) // 2 :]])


def standard_error(values: Floats, groups: Ints | None) -> float:
    """Of the mean. A group's rows are one piece of evidence, and a lone piece shows nothing."""
    strays = values - values.mean()
    if groups is not None:
        strays = np.bincount(np.unique(groups, return_inverse=True)[1], strays)
    return float(np.sqrt(np.sum(strays * strays)) / len(values)) if len(strays) > 1 else np.inf


def adds_nothing(own: Floats, blend: Floats, rows: Floats, groups: Ints | None) -> bool:
    """Whether giving this tree a share would harm the blend, by more than a standard error."""
    leads = log(1 + _TRIAL_SHARE * (own / blend - 1)) * rows
    return bool(leads.mean() < -standard_error(leads, groups))
