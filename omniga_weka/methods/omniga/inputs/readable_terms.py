"""Picks a few terms that a person can read, by a node's training rows."""

from collections.abc import Iterator

import numpy as np

from omniga_weka.core.table import Floats, Ints
from omniga_weka.engine.tasks import sample_rows
from omniga_weka.methods.omniga.inputs.axes import class_axes
from omniga_weka.methods.omniga.inputs.conditions import conditions_on
from omniga_weka.methods.omniga.inputs.construction import CLAUSE_COLUMNS, chosen, clauses, ratios
from omniga_weka.methods.omniga.inputs.selection import Pilot, standardised
from omniga_weka.methods.omniga.inputs.survey import Survey
from omniga_weka.methods.omniga.inputs.terms import Capped, Clause, Missing, Term

_READABLE_ROWS = 8000
_TEACHER_COLUMNS, _TEACHER_FOLDS, _TEACHER_SHARE = 300, 3, 0.5
# In nats. A kind with more candidates wins more often by chance, and is harder to read.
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


def _taught(survey: Survey, rows: Ints) -> Floats:
    """The classes, softened by a fuller model's held-out opinion, so that luck picks less."""
    targets, weights = survey.targets[rows], survey.table.weights[rows]
    fold = np.argsort(np.argsort(survey.table.classes[rows], kind="stable")) % _TEACHER_FOLDS
    opinions = []
    for pieces, penalty in ((1, 1.0), (5, 3.0)):
        coding = survey.coding(pieces)
        if len(survey.nominal) * len(survey.table) > _TEACHER_COLUMNS * _READABLE_ROWS:
            best = survey.ranking[:_TEACHER_COLUMNS]
            coding = coding.take(np.flatnonzero(np.isin(coding.columns, best)))
        features, factors = survey.standard(coding)
        features, held_out = features[rows], []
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
    if len(survey.table) < 2 * _TEACHER_FOLDS:
        return ()
    prices = readable_candidates(survey, among)
    rows = sample_rows(survey.table.classes, _READABLE_ROWS)
    start = (np.empty((0, len(rows))), _taught(survey, rows), survey.table.weights[rows])
    terms = chosen(survey, prices, rows, Pilot(*start), count, second_look=True)
    return chosen(survey, {term: prices[term] for term in terms}, rows, Pilot(*start), count)
