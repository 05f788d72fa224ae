"""Makes a model's probabilities as sure as its held-out rows show that they may be."""

from dataclasses import dataclass

import numpy as np

from omniga_weka.core.arithmetic import log, product, softmax, solve
from omniga_weka.core.table import Floats, Ints

_SLOPE_PULL, _SHIFT_PULL = 10.0, 100.0
_FLOOR = 0.3  # In rows. A forest may give a class 0, which has no logarithm.
_LEAST_SLOPE = 0.02  # Held-out scores of noise lean the wrong way, which is nothing to learn.
_STEPS = 12
_SETTLED = 0.02  # Nats over all rows.


@dataclass(frozen=True)
class Calibration:
    """A class's probability becomes proportional to exp(shift) * (p + floor)^slope."""

    floor: float
    slope: float
    shifts: tuple[float, ...]

    def apply(self, probabilities: Floats) -> Floats:
        return softmax(self.slope * log(probabilities + self.floor) + self.shifts)


def of_truth(probabilities: Floats, classes: Ints) -> Floats:
    return probabilities[np.arange(len(classes)), classes]


def surprise(truth_probabilities: Floats, weights: Floats) -> float:
    """The log loss, summed over the rows."""
    return -float(np.sum(log(truth_probabilities + 1e-15) * weights))


def calibrate(probabilities: Floats, classes: Ints, weights: Floats) -> Calibration:
    """Newton's method on the log loss, with a pull towards no change."""
    count = probabilities.shape[1]
    floor, weights = _FLOOR / (count * max(len(classes), 50)), weights / weights.mean()
    # The slope turns about the classes' shares, so that a rare class needs no shift to stay rare.
    shares = log(np.asarray(np.bincount(classes, weights, count) + 0.5, float) / len(classes))
    logs, truth = log(probabilities + floor) - shares, np.eye(count)[classes]
    unchanged, pulls = np.append(1.0, shares), np.append(_SLOPE_PULL, np.full(count, _SHIFT_PULL))

    def tried(point: Floats) -> tuple[float, Floats, Floats]:
        point[0] = max(point[0], _LEAST_SLOPE)
        fitted, away = softmax(point[0] * logs + point[1:]), point - unchanged
        pull = float(np.sum(pulls * away * away)) / 2
        return surprise(of_truth(fitted, classes), weights) + pull, point, fitted

    loss, point, fitted = tried(unchanged.copy())
    for _ in range(_STEPS):
        mass, errors = fitted * weights[:, np.newaxis], (truth - fitted) * weights[:, np.newaxis]
        centred = logs - np.sum(fitted * logs, axis=1, keepdims=True)
        gradient = np.append(np.sum(errors * logs), errors.sum(axis=0))
        gradient -= pulls * (point - unchanged)
        curvature = np.diag(pulls)
        curvature[0, 0] += np.sum(mass * centred * centred)
        curvature[0, 1:] = curvature[1:, 0] = np.sum(mass * centred, axis=0)
        curvature[1:, 1:] += np.diag(mass.sum(axis=0)) - product(mass.T, fitted)
        step = solve(curvature, gradient[:, np.newaxis])[:, 0]
        if np.sum(step * gradient) < _SETTLED:
            break
        shorter = (tried(point + step / 2**halved) for halved in range(6))
        if (better := next((each for each in shorter if each[0] < loss), None)) is None:
            break
        loss, point, fitted = better
    point[1:] -= point[0] * shares
    slope, *shifts = point.round(4).tolist()
    return Calibration(floor, slope, tuple(shifts))
