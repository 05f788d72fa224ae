"""A threshold that the user chooses: outright, or by the sensitivity or specificity it gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from msgspec import Meta

from omniga_weka.core.arithmetic import significant
from omniga_weka.core.errors import InputError
from omniga_weka.core.model import Prediction
from omniga_weka.core.notices import warn
from omniga_weka.core.table import Floats, Schema, Table
from omniga_weka.core.thresholds import at_threshold

Kind: TypeAlias = Literal["sensitivity", "specificity", "threshold"]
Share: TypeAlias = Annotated[float, Meta(ge=0, le=1)]

KINDS: tuple[Kind, ...] = ("sensitivity", "specificity", "threshold")


@dataclass(frozen=True)
class Aim:
    kind: Kind
    value: Share


@dataclass(frozen=True)
class OperatingPoint:
    """A row is positive if the probability of the positive class is at least `threshold`."""

    aim: Aim
    threshold: Share


def aim_of(given: Mapping[Kind, Any], schema: Schema) -> Aim | None:
    """The one of `KINDS` that is not None, checked."""
    named = [kind for kind, value in given.items() if value is not None]
    if not named:
        return None
    if len(named) > 1:
        raise InputError(f"{' and '.join(named)} each decide the threshold, so give only one")
    kind, value = named[0], given[named[0]]
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise InputError(f"{kind} must be a number above 0 and up to 1, not {value!r}")
    if len(schema.labels) != 2:
        raise InputError(
            f"a {kind} needs two classes, but {schema.target!r} has {len(schema.labels)}"
        )
    return Aim(kind, float(value))


def decide(schema: Schema, probabilities: Floats, threshold: float | None) -> Prediction:
    """Without a threshold for the positive class, the most probable class is chosen."""
    if threshold is None:
        return Prediction(probabilities, probabilities.argmax(axis=1))
    return Prediction(probabilities, at_threshold(probabilities, threshold, schema.positive))


def threshold_for(aim: Aim, table: Table, *probabilities: Floats) -> float:
    """The threshold at which new rows can be expected to meet the aim, and by the least margin.

    `probabilities` are out of fold, and then perhaps the final model's own. The aim is met on each,
    because a tree's few probabilities may all lie to one side of those that its folds gave.
    """
    if aim.kind == "threshold":
        return aim.value
    sensitive = aim.kind == "sensitivity"
    own = table.is_positive == sensitive
    # A new row beats the k-th of n rows with probability k / (n + 1), not k / n.
    share = aim.value * (own.sum() + 1) / own.sum() - 1e-12
    if share > 1:
        warn(f"{own.sum()} rows of the class are too few to promise a {aim.kind} of {aim.value:g}")

    def cut(scores: Floats) -> float:
        order = np.argsort(-scores[own] if sensitive else scores[own], kind="stable")
        caught = np.cumsum(table.weights[own][order])
        last = float(scores[own][order][np.searchsorted(caught, min(share, 1) * caught[-1])])
        if sensitive:
            return _short_number(float(scores[scores < last].max(initial=0)), last)
        if last == 1:
            warn(f"no threshold gives a specificity of {aim.value:g}: too many probabilities are 1")
        return _short_number(last, float(scores[scores > last].min(initial=1)))

    positives = [np.clip(each[:, table.schema.positive], 0, 1) for each in probabilities]
    threshold = (min if sensitive else max)(map(cut, positives))
    if len(np.unique(positives[-1] >= threshold)) == 1:
        warn(f"to reach a {aim.kind} of {aim.value:g}, a model had to give every row one label")
    return threshold


def _short_number(above: float, up_to: float) -> float:
    """One near the middle with few digits, so that the threshold in print is the one in force."""
    rounded = (significant((above + up_to) / 2, digits) for digits in range(3, 18))
    return next((number for number in rounded if above < number <= up_to), up_to)
