"""What a classifier does with weights and with rows, found by training it on made-up tables.

The user's own table could not tell: its weights may happen to change nothing, and its values may
be small whole numbers, which turn up in any model.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from omniga_weka.core.errors import WekaError
from omniga_weka.core.table import Bools, Column, Floats, Schema, Table
from omniga_weka.weka import learning, storage
from omniga_weka.weka.family import children, family
from omniga_weka.weka.jvm import java, translated_errors
from omniga_weka.weka.options import new_classifier

_ROWS = 60
_HEAVY = 9.0
_CLEAR_SHIFT = 0.1
_PLANTED_COLUMNS = 12
_KEPT_SHARE = 0.1


def _table(values: Floats, categories: tuple[str, ...] | None = None) -> Table:
    """The classes alternate, whatever the values."""
    columns = tuple(Column(f"x{at}", categories) for at in range(values.shape[1]))
    schema = Schema(columns, "class", ("a", "b"), 1)
    return Table(schema, values, np.arange(len(values)) % 2, np.ones(len(values)))


@translated_errors()
def _trained(model: Any, table: Table) -> tuple[Any, Any]:
    header = learning.header_of(table.schema)
    model.buildClassifier(learning.instances_of(table, header))
    return model, header


def _shift(model: Any, table: Table, favoured: Bools) -> float:
    """How far predictions follow, when the weight moves to the rows of the `favoured` class."""
    shares = []
    for heavy in (table.classes == favoured, table.classes != favoured):
        weighted = replace(table, weights=np.where(heavy, _HEAVY, 1))
        shares.append(learning.score(*_trained(model, weighted), table.values)[:, 1])
    return float(np.mean((shares[0] - shares[1]) * np.where(favoured, 1, -1)))


def _shift_by_weights(model: Any) -> float | None:
    """By weight on a class, or on a link between class and feature. None if Weka refuses."""
    values = np.random.RandomState(0).randint(2, size=(_ROWS, 2)).astype(float)
    for table in (_table(values), _table(values, ("u", "v"))):
        with suppress(WekaError):
            return max(_shift(model, table, each) for each in (values[:, 0] > 0, table.weights > 0))
    return None


def _declares_weights(model: Any) -> bool:
    return isinstance(model, java("weka.core.WeightedInstancesHandler"))


def _ignoring_weights(model: Any) -> list[str]:
    # A meta learner that handles weights resamples by them. Any other only hands them on.
    inner = [] if _declares_weights(model) else children(model)
    declared, shift = all(map(_declares_weights, family(model))), _shift_by_weights(model)
    heeds = declared if shift is None else shift > (0 if declared else _CLEAR_SHIFT)
    if not heeds:
        return [str(model.getClass().getSimpleName())]
    return [name for each in inner for name in _ignoring_weights(each)]


@translated_errors()
def ignoring_weights(classname: str, options: Sequence[str]) -> list[str]:
    """The names of the classifiers, this one or those inside it, that ignore row weights."""
    return sorted(set(_ignoring_weights(new_classifier(classname, options))))


def kept_share(classname: str, options: Sequence[str]) -> float:
    """The share of planted values that a saved model holds, apart from each class's extremes."""
    table = _table(np.random.RandomState(0).uniform(1, 2, (_ROWS, _PLANTED_COLUMNS)))
    try:
        blob = storage.snapshot(
            *_trained(new_classifier(classname, options), table), table.values
        ).blob
    except WekaError:
        return 0.0
    ordinary = [np.sort(table.values[table.classes == at], axis=0)[1:-1] for at in (0, 1)]
    planted = np.ravel(ordinary).astype(">f8").view("V8")
    return float(np.mean([value.tobytes() in blob for value in planted]))


def keeps_values(classname: str, options: Sequence[str]) -> bool:
    """Whether a saved model holds far more cells of its rows than split points would explain."""
    return kept_share(classname, options) > _KEPT_SHARE
