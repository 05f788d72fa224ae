"""Ridge regression of the classes on features, by conjugate gradients.

The features count in proportion to `factors`. `penalty` is in rows, for a total variance of 1.
"""

from collections.abc import Callable, Sequence

import numpy as np

from omniga_weka.core.arithmetic import on_grid
from omniga_weka.core.table import Bools, Floats

_STEPS = 50
_SETTLED, _ROUGHLY_SETTLED = 1e-6, 1e-4


class Ridge:
    def __init__(self, features: Floats, factors: Floats, weights: Floats) -> None:
        self.means, self._roots = features.mean(axis=0), np.sqrt(weights)[:, np.newaxis]
        design = features - self.means
        design *= factors
        design *= self._roots
        self._design = on_grid(design)

    def slopes(self, targets: Floats, penalty: float) -> Floats:
        design, targets = self._design, _contrasts(targets)
        gram = on_grid(design.T @ design) if len(design) > len(self.means) < 1000 else None

        def times_gram(direction: Floats) -> Floats:
            return design.T @ on_grid(design @ direction, 0) if gram is None else gram @ direction

        centred = targets - targets.mean(axis=0)
        return self._solve(times_gram, centred * self._roots, penalty, _SETTLED)

    def held_out(self, targets: Floats, penalty: float, folds: Sequence[Bools]) -> Floats:
        """Each held row's scores by a fit to the others, and 0 for the rest. One solve for all."""
        design, targets = self._design, _contrasts(targets)
        kept = np.repeat(~np.column_stack(folds), targets.shape[1], axis=1)
        centred = np.hstack([targets - targets[~held].mean(axis=0) for held in folds])

        def times_gram(direction: Floats) -> Floats:
            return design.T @ on_grid(design @ direction * kept, 0)

        slopes = self._solve(times_gram, centred * self._roots * kept, penalty, _ROUGHLY_SETTLED)
        scores = design @ on_grid(slopes, 0) / np.maximum(self._roots, 1e-9) * ~kept
        return np.asarray(sum(np.hsplit(scores, len(folds))))

    def _solve(
        self, times_gram: Callable[[Floats], Floats], wanted: Floats, penalty: float, settled: float
    ) -> Floats:
        design = self._design
        # The second summand outweighs the grid's rounding.
        ridge = (penalty / len(design) + 1e-6) * float(np.sum(design * design)) + 1e-9
        residual = design.T @ on_grid(wanted, 0)
        slopes, direction = np.zeros_like(residual), residual
        size = start = np.sum(residual * residual, axis=0) + 1e-30
        for _ in range(_STEPS):
            direction = on_grid(direction, 0)
            image = times_gram(direction) + ridge * direction
            step = size / (np.sum(direction * image, axis=0) + 1e-30)
            slopes += step * direction
            residual = residual - step * image
            size, before = np.sum(residual * residual, axis=0) + 1e-30, size
            if np.all(size <= settled * start):
                break
            direction = residual + size / before * direction
        return slopes


def _contrasts(targets: Floats) -> Floats:
    return targets[:, 1:] if targets.shape[1] == 2 else targets
