"""Softens a node's labels with fuller models' held-out opinions, so that luck picks fewer terms."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import RandomState

from omniga_weka.core.table import Bools, Floats, Ints
from omniga_weka.methods.omniga.inputs.axes import class_axes, random_directions, random_layer
from omniga_weka.methods.omniga.inputs.selection import Pilot, standardised
from omniga_weka.methods.omniga.inputs.survey import Survey
from omniga_weka.methods.omniga.inputs.terms import Clause, values_of

FOLDS = 3
_SHARE = 0.7
_CELLS, _LEAST_COLUMNS = 200_000, 30
_CLAUSE_PENALTY = 3.0
_STACKING_RIDGE = 40.0


def held_rows(classes: Ints) -> list[Bools]:
    fold = np.argsort(np.argsort(classes, kind="stable")) % FOLDS
    return [fold == number for number in range(FOLDS)]


def _teachers(survey: Survey, rows: Ints) -> Iterator[tuple[Floats, Floats, float]]:
    """Features, their factors and a penalty, for fuller models of several kinds."""
    best = survey.ranking[: max(_LEAST_COLUMNS, _CELLS // len(survey.table))]
    for pieces, penalty in ((8, 1.0), (5, 10.0), (1, 1.0)):
        features, factors = survey.standard(survey.coding(pieces).of_columns(best))
        yield (features := features[rows]), factors, penalty
    directions = random_directions(features, factors, 0, random := RandomState(0))
    hinges = random_layer(features, directions, "hinge", 1, random).apply(features)
    yield hinges, np.ones(hinges.shape[1]), 2.0


def taught(survey: Survey, rows: Ints, clauses: Sequence[Sequence[Clause]]) -> Floats:
    """Each fold has `clauses` that were grown without its held rows."""
    targets, weights = survey.targets[rows], survey.table.weights[rows]
    folds, values = held_rows(survey.table.classes[rows]), survey.table.values[rows]

    def opinion(held: Bools, features: Floats, factors: Floats, penalty: float) -> Floats:
        axes = class_axes(features[~held], factors, targets[~held], weights[~held], penalty)
        return axes.apply(features[held])

    opinions = [[opinion(held, *each) for held in folds] for each in _teachers(survey, rows)]
    if all(clauses):
        marks = (values_of(own, values).T for own in clauses)
        opinions.append(
            [
                opinion(held, each, np.ones(each.shape[1]), _CLAUSE_PENALTY)
                for held, each in zip(folds, marks, strict=True)
            ]
        )
    order = np.argsort(np.concatenate([np.flatnonzero(held) for held in folds]))
    stacked = np.vstack([np.vstack(each)[order].T for each in opinions])
    teacher = Pilot(standardised(stacked, 30), targets, weights, _STACKING_RIDGE)
    return (1 - _SHARE) * targets + _SHARE * teacher.probabilities
