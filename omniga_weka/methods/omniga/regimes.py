"""Finds the feature or clause that divides a node's rows into regimes which need different models.

Where one model fits throughout, its residuals times each feature sum to about zero in any part
of the rows. The cut chosen is the one where they stray furthest, as in the score test of
model-based recursive partitioning.
"""

from collections.abc import Sequence

import numpy as np

from omniga_weka.core.arithmetic import on_grid
from omniga_weka.core.table import Floats, Table
from omniga_weka.methods.ccea.rules import Condition
from omniga_weka.methods.omniga.inputs.conditions import both_sides, conditions_on
from omniga_weka.methods.omniga.inputs.selection import standardised
from omniga_weka.methods.omniga.inputs.survey import Survey
from omniga_weka.methods.omniga.inputs.terms import Clause, values_of

_MOST_ROWS, _MOST_COLUMNS, _MOST_CATEGORIES = 3000, 60, 8
_QUANTILES, _FINE_QUANTILES = 8, 40
_SMALLEST_SHARE = 0.1
_CLAUSE_LEAD = 1.25  # A second condition has many more ways to fit by chance.


def find_cut(table: Table, probabilities: Floats, min_rows: float) -> Clause | None:
    least = max(_SMALLEST_SHARE, min_rows / len(table))
    rows = np.arange(0, len(table), -(-len(table) // _MOST_ROWS))
    survey = Survey(table.take(rows), _MOST_CATEGORIES)
    columns, coding = survey.best_columns(_MOST_COLUMNS), survey.coding()
    features = coding.of_columns(columns).apply(survey.scaled)
    errors = survey.targets - probabilities[rows]
    residuals = errors[:, errors.var(axis=0).argmax()]
    products = np.vstack([residuals, (features - features.mean(axis=0)).T * residuals])
    terms, values = on_grid(standardised(products, 30)), np.asfortranarray(survey.table.values)

    def strongest(candidates: Sequence[tuple[Condition, ...]]) -> tuple[float, Clause]:
        sides = values_of(map(Clause, candidates), values)
        share = sides.mean(axis=1)
        drift = sides @ terms.T - np.outer(share, terms.sum(axis=1))
        usable = np.minimum(share, 1 - share) >= least
        strength = np.sum(drift * drift, axis=1) / np.where(usable, share * (1 - share), np.inf)
        return float(strength.max()), Clause(candidates[int(strength.argmax())])

    every = [each for at in columns.tolist() for each in conditions_on(survey, at, _QUANTILES)]
    if not every:
        return None
    (column,) = strongest([(each,) for each in every])[1].columns
    fine = [*conditions_on(survey, column, _FINE_QUANTILES), *every]
    strength, cut = strongest([(each,) for each in fine if each.column == column])
    others = [side for each in every if each.column != column for side in both_sides(each)]
    if others:
        sides = both_sides(cut.conditions[0])
        both, clause = strongest([(side, each) for side in sides for each in others])
        cut = clause if both > _CLAUSE_LEAD * strength else cut
    return cut if strength else None
