"""Feature importance: on which features the archive rests for each row of the target class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from omniga_weka.core.errors import InputError
from omniga_weka.core.table import Floats
from omniga_weka.methods.ccea.rules import Clause

STEPS = 20


def used_columns(clauses: Sequence[Clause]) -> list[int]:
    return sorted({test.column for clause in clauses for test in clause.conditions})


def row_shares(clauses: Sequence[Clause], values: Floats) -> Floats:
    """For each of `used_columns` and each row, the share of its matching clauses that use it."""
    places = {column: place for place, column in enumerate(used_columns(clauses))}
    uses, matches = np.zeros((len(places), len(values))), np.zeros(len(values))
    for clause in clauses:
        holds = clause.holds(values)
        matches += holds
        uses[[places[test.column] for test in clause.conditions]] += holds
    return np.asarray(uses / np.maximum(matches, 1))


@dataclass(frozen=True)
class Importance:
    """A histogram of `row_shares`, which stands in for them since a model keeps nothing per row.

    `reach[c][k]` is the fraction of target rows in which `columns[c]` has a share of at least
    `(k + 1) / STEPS`.
    """

    columns: tuple[int, ...]
    reach: tuple[tuple[float, ...], ...]

    @classmethod
    def of(cls, clauses: Sequence[Clause], values: Floats, weights: Floats) -> Self:
        shares = row_shares(clauses, values)
        steps = np.arange(1, STEPS + 1) / STEPS
        reach = np.transpose([((shares >= step) * weights).sum(axis=1) for step in steps])
        rounded = np.round(reach / weights.sum(), 6).tolist()
        return cls(tuple(used_columns(clauses)), tuple(map(tuple, rounded)))

    def _matrix(self) -> Floats:
        return np.reshape(self.reach, (-1, STEPS))

    def rows_with(self, share: float) -> Floats:
        """For each column, the fraction of target rows in which it has at least this share."""
        step = round(share * STEPS)
        if not (1 <= step <= STEPS and np.isclose(step, share * STEPS)):
            raise InputError(f"share must be a multiple of {1 / STEPS} up to 1, not {share!r}")
        return self._matrix()[:, step - 1]

    def mean_shares(self) -> Floats:
        return np.asarray(self._matrix().mean(axis=1))

    def sorted_shares(self, points: int) -> Floats:
        """Each column's shares, largest first, at evenly spaced places among the target rows."""
        places = (np.arange(points) + 0.5) / points
        return np.asarray((self._matrix()[:, :, None] > places).mean(axis=1))
