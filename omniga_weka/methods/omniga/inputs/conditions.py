"""The conditions on one column that are worth trying: round cuts, and small sets of categories."""

import numpy as np

from omniga_weka.core.arithmetic import roundest
from omniga_weka.core.table import Floats
from omniga_weka.methods.ccea.rules import Condition
from omniga_weka.methods.omniga.inputs.survey import Survey

_LARGEST_SET = 4
_MOST_CATEGORIES = 20


def _round_cuts(known: Floats, count: int) -> list[float]:
    """Round numbers near the quantiles of sorted numbers, with some on both sides of each."""
    at, reach = np.arange(1, count) * len(known) // count, len(known) // (2 * count)
    low = np.minimum(known[np.maximum(at - reach - 1, 0)], known[known < known[-1]][-1])
    beyond = known[np.searchsorted(known, low, side="right")]
    high = np.maximum(known[np.minimum(at + reach, len(known) - 1)], beyond)
    return sorted(set(map(roundest, low.tolist(), high.tolist())))


def _category_sets(survey: Survey, column: int) -> list[tuple[int, ...]]:
    """Each common category, and short runs of those at either end of the commonest class's rate."""
    cells = survey.table.values[:, column]
    known = ~np.isnan(cells)
    codes, of_class = cells[known].astype(int), survey.targets[:, survey.targets.sum(0).argmax()]
    counts = np.bincount(codes)
    common = np.argsort(-counts, kind="stable")[: min(_MOST_CATEGORIES, np.sum(counts > 1))]
    rates = (np.bincount(codes, of_class[known]) + of_class.mean()) / (counts + 1)
    ordered = common[np.argsort(rates[common], kind="stable")].tolist()
    sizes = range(2, min(_LARGEST_SET, len(ordered) // 2) + 1)
    runs = [tuple(sorted(run)) for size in sizes for run in (ordered[:size], ordered[-size:])]
    return [*((code,) for code in sorted(ordered, reverse=True)), *runs]


def conditions_on(survey: Survey, column: int, quantiles: int = 8) -> list[Condition]:
    wanted = (column, quantiles)
    return survey.once((_conditions, *wanted), lambda: _conditions(survey, *wanted))


def _conditions(survey: Survey, column: int, quantiles: int) -> list[Condition]:
    if survey.nominal[column]:
        return [Condition(column, codes) for codes in _category_sets(survey, column)]
    cells = survey.table.values[:, column]
    known = np.sort(cells[~np.isnan(cells)])
    if not len(known) or known[0] == known[-1]:
        return []
    if np.all((known == known[0]) | (known == known[-1])):
        return [Condition(column, equals=float(known[at])) for at in (-1, 0)]
    cuts = set(_round_cuts(known, quantiles))
    # A rare class may lie wholly in a tail, beyond the outermost quantile of all rows.
    rare = np.sort(
        cells[~np.isnan(cells) & (survey.targets[:, survey.targets.sum(0).argmin()] > 0)]
    )
    if len(rare) > quantiles and rare[0] < rare[-1]:
        cuts |= set(_round_cuts(rare, quantiles // 2))
    return [Condition(column, above=cut) for cut in sorted(cuts)]


def both_sides(condition: Condition) -> list[Condition]:
    """A cut has a second side. The other values of a column have conditions of their own."""
    opposite = (
        [] if condition.above is None else [Condition(condition.column, up_to=condition.above)]
    )
    return [condition, *opposite]
