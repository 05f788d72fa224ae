"""Softens a node's labels with fuller models' held-out opinions, so that luck picks fewer terms."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from numpy.random import RandomState

from omniga_weka.core.table import Bools, Floats, Ints, Table
from omniga_weka.methods.omniga.inputs.axes import RANDOM_FEATURES, random_directions, random_layer
from omniga_weka.methods.omniga.inputs.ridge import Ridge
from omniga_weka.methods.omniga.inputs.selection import Pilot, standardised
from omniga_weka.methods.omniga.inputs.survey import Survey
from omniga_weka.methods.omniga.inputs.terms import Clause, values_of

CLAUSE_FOLDS, _FOLDS = 3, 8
_SHARE = 0.7
_CELLS, _LEAST_COLUMNS = 200_000, 30
_CLAUSE_PENALTY = 3.0
_STACKING_RIDGE = 10.0
_SHARPNESS = 1.5
_BENDS: tuple[tuple[Literal["hinge", "wave"], float], ...] = (("hinge", 2.0), ("wave", 0.5))


def held_rows(classes: Ints, count: int = CLAUSE_FOLDS) -> list[Bools]:
    fold = np.argsort(np.argsort(classes, kind="stable")) % count
    return [fold == number for number in range(count)]


def _teachers(survey: Survey, rows: Ints) -> Iterator[tuple[Ridge, float]]:
    """Fuller models of several kinds, with their penalties."""
    best = survey.ranking[: max(_LEAST_COLUMNS, _CELLS // len(survey.table))]
    weights, random = survey.table.weights[rows], RandomState(0)
    for pieces, penalty in ((8, 1.0), (5, 10.0), (1, 1.0)):
        features, factors = survey.standard(survey.coding(pieces).of_columns(best))
        yield (ridge := Ridge(features := features[rows], factors, weights)), penalty
    yield ridge, 10.0
    for bend, penalty in _BENDS:
        directions = random_directions(features, factors, 0, random)
        layer = random_layer(features, directions, bend, _SHARPNESS, random)
        yield Ridge(layer.apply(features), np.ones(RANDOM_FEATURES), weights), penalty


def _clause_opinions(
    table: Table, targets: Floats, clauses: Sequence[Sequence[Clause]]
) -> Iterator[Floats]:
    for own, held in zip(clauses, held_rows(table.classes), strict=True):
        ridge = Ridge(values_of(own, table.values).T, np.ones(len(own)), table.weights)
        yield ridge.held_out(targets, _CLAUSE_PENALTY, [held])


def taught(survey: Survey, rows: Ints, clauses: Sequence[Sequence[Clause]]) -> Floats:
    """Each of the clause folds has `clauses` that were grown without its held rows."""
    table, targets = survey.table.take(rows), survey.targets[rows]
    folds = held_rows(table.classes, _FOLDS)
    opinions = [each.held_out(targets, penalty, folds) for each, penalty in _teachers(survey, rows)]
    if all(clauses):
        opinions.append(np.sum([*_clause_opinions(table, targets, clauses)], axis=0))
    stacked = standardised(np.hstack(opinions).T, 30)
    teacher = Pilot(stacked, targets, table.weights, _STACKING_RIDGE)
    return (1 - _SHARE) * targets + _SHARE * teacher.probabilities
