"""Picks a few terms that a person can read, by a node's training rows."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.random import RandomState

from omniga_weka.core.table import Floats, Ints
from omniga_weka.engine.tasks import sample_rows
from omniga_weka.methods.omniga.inputs.axes import class_axes, random_directions, random_layer
from omniga_weka.methods.omniga.inputs.conditions import conditions_on
from omniga_weka.methods.omniga.inputs.construction import CLAUSE_COLUMNS, chosen, clauses, ratios
from omniga_weka.methods.omniga.inputs.selection import Pilot, standardised
from omniga_weka.methods.omniga.inputs.survey import Survey
from omniga_weka.methods.omniga.inputs.terms import Capped, Clause, Missing, Term

_READABLE_ROWS = 8000
_TEACHER_FOLDS, _TEACHER_SHARE = 3, 0.8
_TEACHER_CELLS, _LEAST_TEACHER_COLUMNS = 200_000, 30
# In nats. A kind with more candidates wins more often by chance, and is harder to read.
_FINAL_PRICE = 3
_PRICES = {"column": 0, "mark": 0.3, "cap": 0.4, "cut": 0.6, "ratio": 1, "clause": 1.6}


def _single_terms(survey: Survey, column: int) -> Iterator[tuple[Term, str]]:
    cells, conditions = survey.table.values[:, column], conditions_on(survey, column)
    if np.isnan(cells).sum() > 1:
        yield Missing(column), "mark"
    if survey.nominal[column]:
        for each in conditions:
            yield Clause((each,)), "mark" if len(each.categories or ()) == 1 else "cut"
        return
    if conditions and conditions[0].equals is not None:
        yield Clause((conditions[0],)), "column"
        return
    yield Capped(column), "column"
    for each in conditions:
        yield Clause((each,)), "cut"
        yield from ((Capped(column, each.above), "cap"), (Capped(column, None, each.above), "cap"))


def _teachers(survey: Survey, rows: Ints) -> Iterator[tuple[Floats, Floats, float]]:
    """Features, their factors and a penalty, for fuller models of several kinds."""
    best = survey.ranking[: max(_LEAST_TEACHER_COLUMNS, _TEACHER_CELLS // len(survey.table))]
    for pieces, penalty in ((8, 1.0), (5, 10.0), (1, 1.0)):
        features, factors = survey.standard(survey.coding(pieces).of_columns(best))
        yield (features := features[rows]), factors, penalty
    random, labels = RandomState(0), (survey.targets[rows], survey.table.weights[rows])
    directions = random_directions(features, factors, *labels, 0, random)
    hinges = random_layer(features, directions, "hinge", 1, random).apply(features)
    yield hinges, np.ones(hinges.shape[1]), 2.0


def _taught(survey: Survey, rows: Ints) -> Floats:
    """The classes, softened by fuller models' held-out opinions, so that luck picks less."""
    targets, weights = survey.targets[rows], survey.table.weights[rows]
    fold = np.argsort(np.argsort(survey.table.classes[rows], kind="stable")) % _TEACHER_FOLDS
    opinions = []
    for features, factors, penalty in _teachers(survey, rows):
        held_out = []
        for held in (fold == number for number in range(_TEACHER_FOLDS)):
            axes = class_axes(features[~held], factors, targets[~held], weights[~held], penalty)
            held_out.append(axes.apply(features[held]))
        opinions.append(np.vstack(held_out)[np.argsort(np.argsort(fold, kind="stable"))].T)
    teacher = Pilot(standardised(np.vstack(opinions), 30), targets, weights)
    return (1 - _TEACHER_SHARE) * targets + _TEACHER_SHARE * teacher.probabilities


def readable_candidates(survey: Survey, among: int) -> dict[Term, float]:
    """With their prices."""
    columns = survey.ranking[:among].tolist()
    kinds = dict(each for column in columns for each in _single_terms(survey, column))
    kinds |= dict.fromkeys(ratios(survey, columns[:CLAUSE_COLUMNS]), "ratio")
    kinds |= dict.fromkeys(clauses(survey, columns), "clause")
    return {term: float(_PRICES[kind]) for term, kind in kinds.items()}


def readable_terms(survey: Survey, among: int, count: int) -> tuple[Term, ...]:
    """`count` terms that suit one another, from the most useful."""
    if len(survey.table) < 2 * _TEACHER_FOLDS or not len(survey.coding()):
        return ()
    prices = readable_candidates(survey, among)
    rows = sample_rows(survey.table.classes, _READABLE_ROWS)
    taught = _taught(survey, rows)

    def best(terms: Iterable[Term], targets: Floats, price: int, **how: bool) -> tuple[Term, ...]:
        pilot = Pilot(np.empty((0, len(rows))), targets, survey.table.weights[rows])
        own = {term: price * prices[term] for term in terms}
        return chosen(survey, own, rows, pilot, count, **how)

    terms = best(prices, taught, 1, second_look=True)
    # The teachers bend straight effects, so the classes themselves say if a cap is worth having.
    plain = [Capped(term.column) for term in terms if isinstance(term, Capped)]
    terms = best([*terms, *plain], survey.targets[rows], _FINAL_PRICE)
    return best(terms, (taught + survey.targets[rows]) / 2, _FINAL_PRICE)
