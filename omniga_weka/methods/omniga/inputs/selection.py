"""Picks the terms that add most to a logistic model, each less a price for its kind.

The fits here only rank terms. The node's own model is Weka's.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from omniga_weka.core.arithmetic import log, on_grid, product, softmax, solve
from omniga_weka.core.table import Floats
from omniga_weka.methods.omniga.inputs.terms import Term

PILOT_RIDGE = 3.0
_ROUNDING = 1e-12
_STEPS = 6
_SETTLED = 0.5  # Nats.


def standardised(features: Floats, limit: float) -> Floats:
    """A feature a line, with mean 0 and variance 1 before it is cut at `limit`. Gaps become 0."""
    gaps = np.isnan(features)
    features = np.clip(features, -1e100, 1e100)
    features[gaps] = 0
    known = np.maximum(features.shape[1] - gaps.sum(axis=1, keepdims=True), 1)
    means = features.sum(axis=1, keepdims=True) / known
    features -= means
    features[gaps] = 0
    spreads = np.sqrt(np.mean(features * features, axis=1, keepdims=True))
    # The ratio of two columns that differ only in their unit varies by rounding alone.
    features /= np.where(spreads > _ROUNDING * np.abs(means), spreads + 1e-100, np.inf)
    return np.clip(features, -limit, limit, out=features)


class Pilot:
    """A ridge logistic fit that goes on from its last state as features come and go."""

    def __init__(
        self, given: Floats, targets: Floats, weights: Floats, ridge: float = PILOT_RIDGE
    ) -> None:
        self.design = np.vstack([np.ones(len(targets)), given])
        self._targets, self._weights, self._ridge = targets, weights, ridge
        self._coefficients = np.zeros((len(self.design), targets.shape[1]))
        self._coefficients[0] = log(np.sum(targets * weights[:, np.newaxis], axis=0) + 0.5)
        self._settle()

    def add(self, feature: Floats) -> None:
        self.design = np.vstack([self.design, feature])
        self._coefficients = np.pad(self._coefficients, [(0, 1), (0, 0)])
        self._settle()

    def remove(self, line: int) -> None:
        self.design = np.delete(self.design, line, axis=0)
        self._coefficients = np.delete(self._coefficients, line, axis=0)
        self._settle()

    def gains(self, features: Floats, squares: Floats) -> Floats:
        """The log likelihood that each would add, by the score test. Both are on the grid."""
        sums = features @ on_grid(np.hstack([self._errors, self._weighted.T]), 0)
        scores, shared = np.hsplit(sums, [self._errors.shape[1]])
        explained = product(shared, solve(self._curvature, np.eye(len(self.design)))) * shared
        own = (squares @ on_grid(self._weighted[:1].T, 0))[:, 0] - explained.sum(axis=1)
        return np.asarray(
            np.sum(scores * scores, axis=1) / (2 * (np.maximum(own, 0) + self._ridge))
        )

    def shares(self) -> Floats:
        """The log likelihood that each feature in the fit adds, by Wald's test."""
        variances = np.diag(solve(self._curvature, np.eye(len(self.design))))
        contrasts = self._coefficients - self._coefficients.mean(axis=1, keepdims=True)
        return np.asarray(np.sum(contrasts * contrasts, axis=1) / (2 * variances))[1:]

    def _settle(self) -> None:
        ridge = np.append(0.01, np.full(len(self.design) - 1, self._ridge))[:, np.newaxis]
        design, mass = on_grid(self.design), self._targets * self._weights[:, np.newaxis]

        def tried(point: Floats) -> tuple[float, Floats, Floats]:
            fitted = softmax(design.T @ on_grid(point, 0))
            loss = np.sum(ridge * point * point) / 2 - np.sum(mass * log(fitted + 1e-12))
            return float(loss), point, fitted

        state = tried(self._coefficients)
        for left in range(_STEPS, -1, -1):
            loss, self._coefficients, fitted = state
            self.probabilities, self._errors = fitted, mass - fitted * self._weights[:, np.newaxis]
            # A bound on the curvature that serves all classes, and is exact for two.
            bound = 2 * np.max(fitted * (1 - fitted), axis=1) + 0.002
            self._weighted = design * (bound * self._weights)
            self._curvature = design @ on_grid(self._weighted.T, 0) + np.diag(ridge[:, 0])
            gradient = design @ on_grid(self._errors, 0) - ridge * self._coefficients
            step = solve(self._curvature, gradient)
            if not left or np.sum(step * gradient) < _SETTLED:
                return
            # A full step overshoots where a class is rare.
            shorter = (tried(self._coefficients + step / 2**halved) for halved in range(6))
            state = next((each for each in shorter if each[0] < loss), state)


def select(
    prices: Mapping[Term, float], features: Floats, pilot: Pilot, count: int, second_look: bool
) -> Sequence[int]:
    """Lines of `features`, one at a time. At a second look, each may give way to a better one."""
    features = on_grid(features)
    squares, first = on_grid(features * features), len(pilot.design)
    costs = np.where(features.any(axis=1), list(prices.values()), np.inf)
    chosen: list[int] = []

    def add_best() -> None:
        merits = pilot.gains(features, squares) - costs
        merits[chosen] = -np.inf
        chosen.append(int(merits.argmax()))
        pilot.add(features[chosen[-1]])

    for _ in range(min(count, int(np.isfinite(costs).sum()))):
        add_best()
    for _ in range(len(chosen) * second_look):
        del chosen[0]
        pilot.remove(first)
        add_best()
    return chosen


def by_elimination(prices: Mapping[Term, float], pilot: Pilot) -> list[Term]:
    """The pilot's terms, from the last to go when the least useful is dropped again and again."""
    left, gone = list(prices), list[Term]()
    while left:
        weakest = int(np.argmin(pilot.shares() - [prices[term] for term in left]))
        gone.insert(0, left.pop(weakest))
        pilot.remove(weakest + 1)
    return gone
