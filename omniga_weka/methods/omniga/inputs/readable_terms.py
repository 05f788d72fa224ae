"""Picks a few terms that a person can read, by a node's training rows."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.random import RandomState

from omniga_weka.core.table import Floats, Ints
from omniga_weka.engine.tasks import sample_rows
from omniga_weka.methods.omniga.inputs import teachers
from omniga_weka.methods.omniga.inputs.clause_growth import grown_clauses
from omniga_weka.methods.omniga.inputs.conditions import conditions_on
from omniga_weka.methods.omniga.inputs.construction import chosen, ratios
from omniga_weka.methods.omniga.inputs.selection import (
    PILOT_RIDGE,
    Pilot,
    by_elimination,
    standardised,
)
from omniga_weka.methods.omniga.inputs.survey import Survey
from omniga_weka.methods.omniga.inputs.terms import Capped, Clause, Missing, Term, values_of

_MOST_ROWS = 8000
_CELLS, _LEAST_COLUMNS, _RATIO_COLUMNS = 120_000, 30, 7
# In nats. A kind with more candidates wins more often by chance, and is harder to read.
_PRICES = {"column": 0, "mark": 0.3, "cap": 0.4, "cut": 0.6, "ratio": 1}
_CLAUSE_PRICES = {2: 2.5, 3: 4.0}
_PRICE_BESIDE_PLAIN = 5.0
_LEAST_SHARE, _SLIGHT_RIDGE = 0.1, 0.03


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


def _rows_and_clauses(survey: Survey) -> tuple[Ints, list[list[Clause]]]:
    def grow() -> tuple[Ints, list[list[Clause]]]:
        rows, random = sample_rows(survey.table.classes, _MOST_ROWS), RandomState(0)
        folds = teachers.held_rows(survey.table.classes[rows])
        return rows, [grown_clauses(survey, rows[~held], random) for held in folds]

    return survey.once(grown_clauses, grow)


def readable_candidates(survey: Survey, among: int) -> dict[Term, float]:
    """With their prices."""
    columns = survey.ranking[:among].tolist()
    kinds = dict(each for column in columns for each in _single_terms(survey, column))
    kinds |= dict.fromkeys(ratios(survey, columns[:_RATIO_COLUMNS]), "ratio")
    return {term: float(_PRICES[kind]) for term, kind in kinds.items()} | {
        clause: _CLAUSE_PRICES[len(clause.columns)]
        for clause in chain(*_rows_and_clauses(survey)[1])
        if len(clause.columns) > 1 and set(clause.columns) <= set(columns)
    }


def readable_terms(survey: Survey, among: int, count: int) -> tuple[Term, ...]:
    """Up to `count` terms that suit one another, from the most useful."""
    if len(survey.table) < 2 * teachers.CLAUSE_FOLDS or not len(survey.coding()):
        return ()
    rows, clauses = _rows_and_clauses(survey)
    prices = readable_candidates(survey, min(among, max(_LEAST_COLUMNS, _CELLS // len(rows))))
    taught, weights = teachers.taught(survey, rows, clauses), survey.table.weights[rows]
    pilot = Pilot(np.empty((0, len(rows))), taught, weights)
    if not (terms := chosen(survey, prices, rows, pilot, count, second_look=True)):
        return ()
    return _without_idle(_in_order(terms, prices, survey, rows), survey, rows, taught)


def _pilot(
    terms: Collection[Term], survey: Survey, rows: Ints, targets: Floats, ridge: float = PILOT_RIDGE
) -> Pilot:
    features = standardised(values_of(terms, survey.table.values[rows]), 30)
    return Pilot(features, targets, survey.table.weights[rows], ridge)


def _in_order(
    terms: Sequence[Term], prices: Mapping[Term, float], survey: Survey, rows: Ints
) -> list[Term]:
    """Teachers and score tests bend straight effects, so here the classes judge each cap too."""

    def ranked(costs: dict[Term, float]) -> list[Term]:
        return by_elimination(costs, _pilot(costs, survey, rows, survey.targets[rows]))

    plain = {term: Capped(term.column) for term in terms if isinstance(term, Capped)}
    kept = ranked({term: prices[term] for term in (*terms, *plain.values())})[: len(terms)]
    twins = [cap for cap, own in plain.items() if cap != own and own in kept]
    return ranked({x: _PRICE_BESIDE_PLAIN if x in twins else prices[x] for x in kept})


def _without_idle(
    terms: Sequence[Term], survey: Survey, rows: Ints, taught: Floats
) -> tuple[Term, ...]:
    """A near-copy of a term seems to help a ridge fit, only because the two share the penalty."""
    kept, pilot = list(terms), _pilot(terms, survey, rows, taught, _SLIGHT_RIDGE)
    for at in range(len(terms) - 1, 0, -1):
        if pilot.shares()[at] < _LEAST_SHARE:
            del kept[at]
            pilot.remove(at + 1)
    return tuple(kept)
