"""Ways in which a table lets a model know the answer: copied rows, and give-away columns."""

import hashlib

import numpy as np
import pandas as pd
from numpy.random import RandomState
from scipy.special import gammaln

from omniga_weka.core.table import Floats, Ints, Table

_FEWEST_GROUPS = 5
_SCREENED_CELLS = 5_000_000
_SLIPS = 0.04  # Of the label changes that chance would give.


def _row_bytes(values: Floats) -> np.ndarray:
    # NaN has many bit patterns, and infinity cannot occur in a table.
    canonical = np.ascontiguousarray(np.where(np.isnan(values), np.inf, values), dtype="<f8")
    return canonical.view(f"V{canonical.itemsize * canonical.shape[1]}").ravel()


def digest(values: Floats) -> str:
    """One digest of all rows, in any order, by which a model knows its training data."""
    return hashlib.sha256(np.sort(_row_bytes(values)).tobytes()).hexdigest()


def has_digest(values: Floats, expected: str) -> bool:
    """Model format 1 took its digest of the rows in their order."""
    return expected in (digest(values), hashlib.sha256(_row_bytes(values).tobytes()).hexdigest())


def group_numbers(ids: pd.Series) -> Ints:
    """A row with no ID is a group by itself."""
    codes = pd.factorize(ids)[0].astype(np.int64)
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def copied_rows(table: Table) -> Ints | None:
    """A group for each distinct row, if rows repeat far more than their columns' values explain."""
    distinct, groups = np.unique(_row_bytes(table.values), return_inverse=True)
    copies = len(table) - len(distinct)
    if copies < max(3, len(table) / 100):
        return None
    random = RandomState(0)
    shuffled = np.column_stack([random.permutation(np.sort(cells)) for cells in table.values.T])
    by_chance = len(table) - len(np.unique(_row_bytes(shuffled)))
    fewest = min(len(np.unique(groups[table.classes == each])) for each in np.unique(table.classes))
    return (
        groups.astype(np.int64) if copies > 2 * by_chance + 2 and fewest >= _FEWEST_GROUPS else None
    )


def give_away_columns(table: Table) -> list[str]:
    """Columns along whose sorted values the class all but never changes."""
    width = len(table.schema.columns)
    rows = np.arange(len(table))
    if table.groups is not None:  # A patient's age is the same at each visit, and so is the class.
        pairs = table.groups * len(table.schema.labels) + table.classes
        rows = np.unique(pairs, return_index=True)[1]
    rows = RandomState(0).permutation(rows)[: max(200, _SCREENED_CELLS // width)]
    classes, values = table.classes[rows], np.nan_to_num(table.values[rows], nan=np.inf)
    counts = np.bincount(classes)
    orderings = gammaln(len(rows) + 1) - gammaln(counts + 1).sum()
    if orderings < np.log(1e5 * width):  # Among so few rows, some column does it by chance.
        return []
    order = np.argsort(values, axis=0, kind="stable")
    values, changes = (
        np.take_along_axis(values, order, axis=0),
        np.diff(classes[order], axis=0) != 0,
    )
    ties = values[1:] == values[:-1]
    allowed = _SLIPS * (1 - np.sum((counts / len(rows)) ** 2))
    cuts_apart = changes.sum(axis=0) - (np.count_nonzero(counts) - 1) <= allowed * len(rows)
    # A rare class can hide in values that occur once, so each class must be among the ties.
    tied_everywhere = np.all(
        [
            (ties & (classes[order][1:] == each)).sum(axis=0) >= counts[each] / 3
            for each in np.unique(classes)
        ],
        axis=0,
    )
    pure_values = tied_everywhere & ((changes & ties).sum(axis=0) <= allowed * ties.sum(axis=0))
    found = pure_values | (cuts_apart & ~table.schema.nominal)
    return [table.schema.columns[at].name for at in np.flatnonzero(found)]
