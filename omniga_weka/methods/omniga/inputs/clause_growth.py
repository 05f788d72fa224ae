"""Grows many short clauses, each along one random branch of a decision tree."""

from itertools import chain

import numpy as np
from numpy.random import RandomState

from omniga_weka.core.table import Ints
from omniga_weka.engine.tasks import sample_rows
from omniga_weka.methods.omniga.inputs.conditions import both_sides, conditions_on
from omniga_weka.methods.omniga.inputs.survey import Survey
from omniga_weka.methods.omniga.inputs.terms import Clause

_BRANCHES, _LONGEST = 100, 3
_COLUMNS, _MOST_ROWS, _LEAST_ROWS = 30, 2000, 3
_LEAST_TRIED = 4


def grown_clauses(survey: Survey, rows: Ints, random: RandomState) -> list[Clause]:
    """A branch takes the best of a few random conditions at each step. Each step is a clause."""
    on_columns = (conditions_on(survey, at) for at in survey.best_columns(_COLUMNS).tolist())
    sides = [[side for each in own for side in both_sides(each)] for own in on_columns if own]
    if not sides:
        return []
    conditions, counts = list(chain(*sides)), np.array(list(map(len, sides)))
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
        # Columns are drawn evenly, however many cuts they have.
        drawn = random.randint(len(sides), size=(_BRANCHES, max(_LEAST_TRIED, len(sides) // 3)))
        tried = (np.cumsum(counts) - counts)[drawn] + random.randint(counts[drawn])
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
