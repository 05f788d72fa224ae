"""95% intervals of a model's figures, by a bootstrap of the rows or of whole groups."""

import math
from collections.abc import Iterator, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.random import RandomState
from scipy.special import ndtr, stdtrit

from omniga_weka.assess.figures import figures_of
from omniga_weka.core.errors import InputError
from omniga_weka.core.model import Prediction
from omniga_weka.core.scores import Counts, confusion_matrix
from omniga_weka.core.table import Floats, Ints, Table

RESAMPLES = 1000
FEWEST_RESAMPLES = 200
_LONG_TABLE = 20_000
_CELLS_PER_BATCH = 2**18
_PRIOR_UNITS = 2.0


def resample_count(wanted: Any, rows: int) -> int:
    if wanted is None:
        return RESAMPLES if rows <= _LONG_TABLE else FEWEST_RESAMPLES
    if not isinstance(wanted, Integral) or not (wanted == 0 or int(wanted) >= FEWEST_RESAMPLES):
        raise InputError(f"resamples must be 0 or at least {FEWEST_RESAMPLES}, not {wanted!r}")
    return int(wanted)


def intervals(
    table: Table, prediction: Prediction, figures: Mapping[str, float], resamples: int, seed: int
) -> dict[str, list[float]]:
    """Percentile intervals of `figures`, each NaN if most resamples cannot measure it."""
    units = np.arange(len(table))
    if table.groups is not None:
        units = np.unique(table.groups, return_inverse=True)[1]
    count, found = int(units.max()) + 1, {name: [math.nan, math.nan] for name in figures}
    if count < 2 or not resamples:
        return found
    names = [name for name, value in figures.items() if not math.isnan(value)]
    batches = [
        figures_of(counts, held, names)
        for counts, held in _resampled(table, prediction, units, resamples, RandomState(seed))
    ]
    # Plain percentiles are too narrow for few units, as z is beside t (Hesterberg, 2015).
    tail = float(ndtr(stdtrit(count - 1, 0.025) * math.sqrt(count / (count - 1))))
    for name in names:
        values = np.concatenate([batch[name] for batch in batches])
        if np.isnan(values).mean() < 0.5:
            low, high = np.nanquantile(values, [tail, 1 - tail]).tolist()
            found[name] = [min(low, figures[name]), max(high, figures[name])]
    return found


def _resampled(
    table: Table, prediction: Prediction, units: Ints, resamples: int, random: RandomState
) -> Iterator[tuple[Counts, Any]]:
    """Batches of resamples, and the classes that each holds. A unit drawn twice weighs double."""
    count, step = int(units.max()) + 1, max(1, _CELLS_PER_BATCH // len(table))
    unit_weights = _unit_weights(table, units)
    for start in range(0, resamples, step):
        drawn = random.multinomial(count, np.full(count, 1 / count), min(step, resamples - start))
        weights = drawn[:, units] * table.weights
        matrix = confusion_matrix(table.classes, prediction, weights)
        held = matrix.sum(axis=1) > 0
        # No resample of 20 hits holds a miss, yet 20 of 20 is no certainty. So each cell gains
        # half a unit on average, which for two classes is Jeffreys' prior.
        prior = random.gamma(_PRIOR_UNITS / len(matrix) ** 2, size=matrix.shape)
        matrix = matrix + prior * held[:, np.newaxis] * unit_weights
        rows = (table.classes, prediction.probabilities, weights)
        yield Counts(matrix, table.schema.positive, *rows), held


def _unit_weights(table: Table, units: Ints) -> Floats:
    """What a unit that holds a class has of it, on average, shaped to scale a batch's counts."""
    labels = len(table.schema.labels)
    holders = np.bincount(np.unique(units * labels + table.classes) % labels, minlength=labels)
    mean = np.bincount(table.classes, table.weights, labels) / np.maximum(holders, 1)
    return np.asarray(mean.reshape(-1, 1, 1))
