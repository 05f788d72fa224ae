"""Platt scaling, by + - * / and sqrt alone: they round alike on every machine."""

from dataclasses import dataclass

import numpy as np

from omniga_weka.core.table import Bools, Floats

_STEPS = 8  # Calibration's two parameters move in eighths.
_PRIOR_ROWS = 1.0


def _power_of_eighths(base: Floats, eighths: int) -> Floats:
    root, power = np.sqrt(np.sqrt(np.sqrt(base))), np.ones_like(base)
    for _ in range(abs(eighths)):
        power = power * root
    return power if eighths >= 0 else 1 / power


@dataclass(frozen=True)
class Calibration:
    """Platt scaling: the odds become 2^(shift/8) * odds^(slope/8), after a pull from 0 and 1."""

    floor: float
    slope: int
    shift: int

    def apply(self, probability: Floats) -> Floats:
        odds = (probability + self.floor) / (1 - probability + self.floor)
        odds = _power_of_eighths(odds, self.slope) * _power_of_eighths(np.full(1, 2.0), self.shift)
        return odds / (1 + odds)


def calibrate(probability: Floats, truth: Bools, weights: Floats) -> Calibration:
    """Descend from no change, one step at a time, while the Brier score gains enough."""
    floor = 0.5 / max(len(truth), 50)
    weights = weights / weights.mean()

    def loss(slope: int, shift: int) -> float:
        errors = Calibration(floor, slope, shift).apply(probability) - truth
        distance = ((slope - _STEPS) ** 2 + shift**2 / 4) / _STEPS**2
        return float(np.sum(errors * errors * weights)) + _PRIOR_ROWS * distance

    here = (_STEPS, 0)
    while True:
        moves = [(here[0] + a, here[1] + b) for a in (0, -1, 1) for b in (0, -1, 1)]
        best = min((move for move in moves if 0 < move[0] <= 3 * _STEPS), key=lambda m: loss(*m))
        if best == here:
            return Calibration(floor, *here)
        here = best
