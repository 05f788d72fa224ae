"""Finds the feature that divides a node's rows into regimes which need different models.

Where one model fits throughout, its residuals times each feature sum to about zero in any part
of the rows. The cut chosen is the one where they stray furthest, as in the score test of
model-based recursive partitioning.
"""

import numpy as np

from omniga_weka.core.table import Bools, Floats
from omniga_weka.methods.omniga.tree import Cut

_MOST_ROWS = 3000
_QUANTILES = 16
_SMALLEST_SHARE = 0.1


def _candidates(values: Floats, nominal: Bools) -> list[Cut]:
    cuts = []
    for column, cells in enumerate(values.T):
        known = np.sort(cells[~np.isnan(cells)])
        levels = np.unique(known)
        if nominal[column]:
            cuts += [Cut(column, float(level), True) for level in levels]
        elif len(levels) > 1:
            marks = known[np.arange(1, _QUANTILES) * len(known) // _QUANTILES]
            below = np.unique(np.minimum(np.searchsorted(levels, marks), len(levels) - 2))
            cuts += [Cut(column, float(v), False) for v in (levels[below] + levels[below + 1]) / 2]
    return cuts


def find_cut(values: Floats, nominal: Bools, residuals: Floats, min_rows: float) -> Cut | None:
    least = max(_SMALLEST_SHARE, min_rows / len(values))
    step = -(-len(values) // _MOST_ROWS)
    values, residuals = values[::step], residuals[::step]
    cuts = _candidates(values, nominal)
    if not cuts:
        return None
    sides = np.array([cut.passes(values[:, cut.column]) for cut in cuts], dtype=float)
    categories = sides[[cut.nominal for cut in cuts]]
    features = np.vstack([np.nan_to_num(values[:, ~nominal].T), categories])
    centred = features - features.mean(axis=1, keepdims=True)
    terms = np.vstack([residuals, centred * residuals])
    terms -= terms.mean(axis=1, keepdims=True)
    # Whole numbers make the product exact, whichever way a machine's BLAS adds them up.
    terms = np.rint(256 * terms / np.maximum(terms.std(axis=1, keepdims=True), 1e-9))
    share = sides.mean(axis=1)
    drift = sides @ terms.T - np.outer(share, terms.sum(axis=1))
    usable = np.minimum(share, 1 - share) >= least
    strength = np.sum(drift * drift, axis=1) / np.where(usable, share * (1 - share), np.inf)
    return cuts[int(strength.argmax())] if strength.any() else None
