"""Whether probabilities rank rows better than chance would."""

import numpy as np

from omniga_weka.core.table import Floats, Ints

STANDARD_ERRORS = 1.96
# The best of many models, each trained on the others' validation rows, strays further by chance.
_STANDARD_ERRORS_IF_SELECTED = 3.0


def _centred_ranks(scores: Floats, weights: Floats) -> Floats:
    _, level = np.unique(scores, return_inverse=True)
    mass = np.bincount(level, weights)
    ranks = (np.cumsum(mass) - mass / 2) / mass.sum() - 0.5
    return np.asarray(ranks[level] if len(mass) > 1 else np.zeros(len(scores)))


def lead_over_chance(
    probabilities: Floats, classes: Ints, weights: Floats, groups: Ints | None
) -> float:
    """The standard errors by which the mean AUC of the classes exceeds 0.5: a rank-sum test."""
    present, classes = np.unique(classes, return_inverse=True)
    if len(present) < 2:
        return 0.0
    weights = weights / weights.sum()
    shares = np.bincount(classes, weights)
    ranks = np.column_stack([_centred_ranks(probabilities[:, at], weights) for at in present])
    # What each row would add to the AUCs if it were of each class.
    gains = ranks * weights[:, np.newaxis] / (shares * (1 - shares))
    gains -= np.sum(gains * shares, axis=1, keepdims=True)
    gained, variance = gains[np.arange(len(classes)), classes], np.sum(gains * gains * shares)
    if not gained.any():
        return 0.0
    if groups is not None:  # Rows of a group that rise and fall together count as fewer rows.
        by_group = np.bincount(groups, gained)
        variance *= max(1.0, np.sum(by_group * by_group) / np.sum(gained * gained))
    return float(gained.sum() / np.sqrt(variance))


def beats_chance(
    probabilities: Floats,
    classes: Ints,
    weights: Floats,
    groups: Ints | None,
    *,
    selected: bool = False,
) -> bool:
    """`selected` says that these are out-of-fold probabilities, and that they chose the model."""
    needed = _STANDARD_ERRORS_IF_SELECTED if selected else STANDARD_ERRORS
    return lead_over_chance(probabilities, classes, weights, groups) > needed
