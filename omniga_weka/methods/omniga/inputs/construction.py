"""Lists terms of two columns, and picks some by a node's training rows."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import RandomState

from omniga_weka.core.arithmetic import significant
from omniga_weka.core.table import Floats, Ints
from omniga_weka.engine.tasks import sample_rows
from omniga_weka.methods.omniga.inputs.axes import class_axes
from omniga_weka.methods.omniga.inputs.conditions import both_sides, conditions_on
from omniga_weka.methods.omniga.inputs.selection import Pilot, select, standardised
from omniga_weka.methods.omniga.inputs.survey import Survey
from omniga_weka.methods.omniga.inputs.terms import Clause, PowerLaw, Sum, Term, values_of

_PAIRED_COLUMNS = 11
_CLAUSE_COLUMNS = 7
_PAIRING_ROWS = 2000


def _clauses(survey: Survey, columns: Sequence[int]) -> Iterator[Term]:
    """Pairs of each column's most telling condition, or its opposite."""
    sides = []
    for column in columns[:_CLAUSE_COLUMNS]:
        if conditions := conditions_on(survey, column):
            held = np.column_stack([Clause((each,)).of(survey.table.values) for each in conditions])
            best, *rest = (conditions[at] for at in np.argsort(-survey.merits(held), kind="stable"))
            sides.append([*both_sides(best), *rest][:2])
    for first, second in itertools.combinations(sides, 2):
        yield from map(Clause, itertools.product(first, second))


def _numbers(survey: Survey, columns: Sequence[int]) -> list[int]:
    varied = ~survey.nominal & (survey.preparation.spreads > 0)
    return [column for column in columns if varied[column]][:_PAIRED_COLUMNS]


def _is_measured(cells: Floats) -> bool:
    return len(np.unique(cells[~np.isnan(cells)])) > 2


def ratios(survey: Survey, columns: Sequence[int]) -> Iterator[Term]:
    numbers = [at for at in _numbers(survey, columns) if _is_measured(survey.table.values[:, at])]
    least = {column: np.nanmin(survey.table.values[:, column]) for column in numbers}
    for above, below in itertools.permutations(numbers, 2):
        if least[above] >= 0 and least[below] > 0:
            yield PowerLaw((above, below), -1)


def _sums_and_products(survey: Survey, columns: Sequence[int]) -> Iterator[Term]:
    centres, spreads = survey.preparation.centres, survey.preparation.spreads
    for a, b in itertools.combinations(_numbers(survey, columns), 2):
        yield PowerLaw((a, b), 1, (significant(centres[a], 4), significant(centres[b], 4)))
        even = significant(spreads[a] / spreads[b], 2)
        # Columns of like spread may share a unit, and then their plain difference means something.
        factors = [even, -even, -1.0] if 1 / 3 < even < 3 else [even, -even]
        yield from (Sum((a, b), factor) for factor in factors if 0 < abs(factor) < 1e100)


def chosen(
    survey: Survey,
    prices: dict[Term, float],
    rows: Ints,
    pilot: Pilot,
    count: int,
    limit: float = 30,
    second_look: bool = False,
) -> tuple[Term, ...]:
    if not (terms := list(prices)):
        return ()
    features = standardised(values_of(terms, survey.table.values[rows]), limit)
    return tuple(terms[at] for at in select(prices, features, pilot, count, second_look))


def constructed(
    survey: Survey, among: int, count: int, beyond_linear: bool, draw: int
) -> tuple[Term, ...]:
    """Terms of two columns: of the best ones or, with a `draw`, of some that it picks."""
    columns = survey.ranking[:among]
    if draw:
        places = np.arange(1, len(columns) + 1) * RandomState(draw).random(len(columns))
        columns = columns[np.argsort(places, kind="stable")]
    kinds = (ratios, _sums_and_products, _clauses)
    prices = {term: 0.0 for kind in kinds for term in kind(survey, columns.tolist())}
    rows, given = sample_rows(survey.table.classes, _PAIRING_ROWS), np.empty((0, len(survey.table)))
    if beyond_linear:
        features, factors = survey.standard(survey.coding().of_columns(columns))
        axes = class_axes(features, factors, survey.targets, survey.table.weights, 1.0)
        given = standardised(axes.apply(features).T, 30)
    pilot = Pilot(given[:, rows], survey.targets[rows], survey.table.weights[rows])
    return chosen(survey, prices, rows, pilot, count, limit=3)  # Scaling will pull outliers in.
