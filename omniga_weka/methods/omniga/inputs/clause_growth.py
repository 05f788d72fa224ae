"""Grows many short clauses, each along one random branch of a decision tree."""

import numpy as np
from numpy.random import RandomState

from omniga_weka.core.table import Ints
from omniga_weka.engine.tasks import sample_rows
from omniga_weka.methods.omniga.inputs.conditions import both_sides, conditions_on
from omniga_weka.methods.omniga.inputs.survey import Survey
from omniga_weka.methods.omniga.inputs.terms import Clause

_BRANCHES, _LONGEST = 100, 3
_COLUMNS, _MOST_ROWS, _LEAST_ROWS = 30, 2000, 3
_TRIED_SHARE, _LEAST_TRIED = 0.02, 4


def grown_clauses(survey: Survey, rows: Ints, random: RandomState) -> list[Clause]:
    """A branch takes the best of a few random conditions at each step. Each step is a clause."""
    on_columns = (conditions_on(survey, column) for column in survey.ranking[:_COLUMNS].tolist())
    conditions = [side for own in on_columns for each in own for side in both_sides(each)]
    if not conditions:
        return []
    sample = survey.table.take(rows[sample_rows(survey.table.classes[rows], _MOST_ROWS)])
    values, columns = np.asfortranarray(sample.values), np.array([x.column for x in conditions])
    holds = np.packbits([each.matches(values) for each in conditions], axis=1)
    # Each branch tells one class from the rest.
    told = sample.classes[random.randint(len(sample), size=(_BRANCHES, 1, 1))]
    wanted = np.packbits(sample.classes == told, axis=2)
    reached = np.packbits(np.ones((1, 1, len(sample)), dtype=bool), axis=2)
    branches, taken = np.arange(_BRANCHES), np.empty((_BRANCHES, 0), dtype=np.int64)
    found: dict[tuple[int, ...], None] = {}
    for _ in range(_LONGEST):
        width = max(_LEAST_TRIED, int(_TRIED_SHARE * len(conditions)))
        tried = random.randint(len(conditions), size=(_BRANCHES, width))
        within = holds[tried] & reached
        size, hits, all_rows, all_hits = (
            np.bitwise_count(each).sum(axis=2, dtype=float)
            for each in (within, within & wanted, reached, reached & wanted)
        )
        share = size / np.maximum(all_rows, 1)
        surplus = hits - share * all_hits
        is_new = (columns[tried][..., np.newaxis] != columns[taken][:, np.newaxis]).all(axis=2)
        merits = surplus * surplus / (size * (1 - share) + 1) * (size >= _LEAST_ROWS) * is_new
        best = merits.argmax(axis=1)
        goes_on, taken = merits[branches, best] > 0, np.column_stack([taken, tried[branches, best]])
        reached = within[branches, best][:, np.newaxis] * goes_on[:, np.newaxis, np.newaxis]
        found |= dict.fromkeys(map(tuple, np.sort(taken[goes_on]).tolist()))
    return [Clause(tuple(conditions[at] for at in each)) for each in found]
