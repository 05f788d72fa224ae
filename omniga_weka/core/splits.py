"""Every split of a table into training and held-out rows: stratified, and with whole groups."""

import warnings
from typing import TypeAlias

import numpy as np
from numpy.random import RandomState

from omniga_weka.core.errors import InputError
from omniga_weka.core.notices import warn
from omniga_weka.core.table import Bools, Ints, Table

TrainTest: TypeAlias = tuple[Ints, Ints]

VALIDATION_SHARE = 0.15
_MANY_GROUPS = 1000


def other_rows(table: Table, held_out: Ints) -> Ints:
    return np.setdiff1d(np.arange(len(table)), held_out)


def cross_validation_rows(table: Table, count: int, seed: int | RandomState) -> list[Ints]:
    """The held-out rows of `count` folds, or as many as can each hold every class: 2 at least."""
    # Workers load this module with a model, and would wait seconds for scikit-learn.
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    units, holds = _units(table)
    if len(holds) < 2:
        raise InputError("All rows are in one group, so none can be held out for validation.")
    random = seed if isinstance(seed, RandomState) else RandomState(seed)
    # StratifiedGroupKFold takes minutes over many groups, and tiny ones need no balancing.
    by_unit = table.groups is None or len(holds) > max(_MANY_GROUPS, len(table) / 2)
    splitter = StratifiedKFold if by_unit else StratifiedGroupKFold
    dealt = (
        (np.arange(len(holds)), holds.argmax(axis=1))
        if by_unit
        else (units, table.classes, table.groups)
    )
    most = max(2, min(count, int(holds.sum(axis=0).min())))
    fold_of = np.empty(len(holds), dtype=np.int64)
    for folds in range(most, 1, -1):
        shuffled = splitter(folds, shuffle=True, random_state=random)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")
            for fold, (_, rows) in enumerate(shuffled.split(*dealt)):
                fold_of[dealt[0][rows]] = fold
        if _share_out_classes(fold_of, holds, folds):
            break
    held_out = [np.flatnonzero(fold_of[units] == fold) for fold in range(folds)]
    return [rows for rows in held_out if 0 < len(rows) < len(table)]


def holdout_rows(table: Table, seed: int) -> Ints:
    """15% of each class and at least one row of it. With groups, one fold of up to seven."""
    if table.groups is not None:
        folds = cross_validation_rows(table, round(1 / VALIDATION_SHARE), seed)
        # A class that lies within one group is needed more for training.
        return max(folds, key=lambda rows: len(np.unique(np.delete(table.classes, rows))))
    shuffled = RandomState(seed).permutation(len(table))
    held_out = []
    for label in np.unique(table.classes):
        members = shuffled[table.classes[shuffled] == label]
        held_out.append(members[: max(1, round(VALIDATION_SHARE * len(members)))])
    return np.sort(np.concatenate(held_out))


def outer_splits(table: Table, folds: int, repeats: int, seed: int) -> list[TrainTest]:
    """Training and test rows for every fold of every repeat. All repeats have equally many."""
    unit, labels = "row" if table.groups is None else "group", table.schema.labels
    fewest, rarest = min(zip(_units(table)[1].sum(axis=0).tolist(), labels, strict=True))
    if fewest < 2:
        raise InputError(f"class {rarest!r} has only one {unit}, so it cannot be cross-validated")
    if fewest < folds:
        warn(f"using {fewest} folds, because class {rarest!r} has only {fewest} {unit}s")
    random = RandomState(seed)
    rounds = [cross_validation_rows(table, folds, random) for _ in range(repeats)]
    if (filled := min(map(len, rounds))) < min(folds, fewest):
        warn(f"using {filled} folds, because the groups cannot put every class in more")
        return outer_splits(table, filled, repeats, seed)
    splits = [(other_rows(table, test), test) for tests in rounds for test in tests]
    for train, _ in splits:
        counts = np.bincount(table.classes[train], minlength=len(labels))
        if counts.min() < 2:
            raise InputError(
                f"class {labels[counts.argmin()]!r} has too few {unit}s to fill {folds} folds"
            )
    return splits


def _units(table: Table) -> tuple[Ints, Bools]:
    """The unit of each row, which is its group or itself, and the classes that each unit holds."""
    units = np.arange(len(table))
    if table.groups is not None:
        units = np.unique(table.groups, return_inverse=True)[1]
    holds = np.zeros((units.max() + 1, len(table.schema.labels)), dtype=bool)
    holds[units, table.classes] = True
    return units, holds


def _share_out_classes(fold_of: Ints, holds: Bools, folds: int) -> bool:
    """Move units to the folds that lack their class, and say whether each then has every class.

    scikit-learn evens out rows, and can so leave a fold without any group of a rare class.
    """
    counts = np.array([holds[fold_of == fold].sum(axis=0) for fold in range(folds)])
    for fold, label in np.argwhere(counts == 0):
        spare = holds[:, label] & ~(holds & (counts[fold_of] == 1)).any(axis=1)
        if spare.any() and not counts[fold, label]:
            unit = np.argmax(spare * counts[fold_of, label])
            counts[fold_of[unit]] -= holds[unit]
            counts[fold] += holds[unit]
            fold_of[unit] = fold
    return bool(counts.all())
