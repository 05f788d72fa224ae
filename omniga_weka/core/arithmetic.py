"""Arithmetic that gives the same bits on every machine.

+ - * / and sqrt round alike everywhere. A processor's exp and log do not, and each BLAS adds up a
matrix product in an order of its own.
"""

import math
from decimal import Decimal

import numpy as np

from omniga_weka.core.table import Floats

_LOG_2 = 0.6931471805599453
_LOG_SERIES = [2 / odd for odd in range(17, 0, -2)]
_EXP_SERIES = [1 / math.factorial(power) for power in range(11, -1, -1)]


def _polynomial(coefficients: list[float], x: Floats) -> Floats:
    total = np.full_like(x, coefficients[0])
    for coefficient in coefficients[1:]:
        total *= x
        total += coefficient
    return total


def log(x: Floats) -> Floats:
    """Of positive numbers, to 13 digits."""
    exponent = np.frexp(x * math.sqrt(0.5))[1]
    near_one = np.ldexp(x, -exponent)
    ratio = (near_one - 1) / (near_one + 1)
    return np.asarray(exponent * _LOG_2 + ratio * _polynomial(_LOG_SERIES, ratio * ratio))


def exp(x: Floats) -> Floats:
    x = np.clip(x, -700, 700)
    halvings = np.rint(x / _LOG_2)
    return np.ldexp(_polynomial(_EXP_SERIES, x - halvings * _LOG_2), halvings.astype(np.int32))


def softmax(scores: Floats) -> Floats:
    by_class = np.ascontiguousarray(scores.T)  # NumPy is slow to reduce along short rows.
    odds = exp(by_class - by_class.max(axis=0))
    return np.asarray(odds / sum(odds)).T


def on_grid(matrix: Floats, axis: int | None = None) -> Floats:
    """Rounded to so few bits that a product which sums along `axis`, or either, is exact."""
    summed = max(matrix.shape) if axis is None else matrix.shape[axis]
    largest = np.abs(matrix).max(axis, keepdims=True, initial=1e-60)
    shift = np.ldexp(1.5, np.frexp(largest)[1] + 52 - (53 - summed.bit_length()) // 2)
    rounded = matrix + shift
    rounded -= shift
    return np.asarray(rounded)


def product(left: Floats, right: Floats) -> Floats:
    """To about six digits. A row of the result depends on no other row of `left`."""
    return on_grid(left, 1) @ on_grid(right, 0)


def solve(matrix: Floats, right: Floats) -> Floats:
    """Gauss-Jordan elimination, for a small positive definite matrix."""
    work = np.hstack([matrix, right])
    for at in range(len(matrix)):
        row = work[at] / max(work[at, at], 1e-9 * matrix[at, at])
        work -= work[:, at, np.newaxis] * row
        work[at] = row
    return work[:, len(matrix) :]


def shortened(numbers: Floats, digits: int = 5) -> Floats:
    """With no more decimals than give the largest its `digits`, so that a file stays small."""
    largest = float(np.abs(numbers).max(initial=0))
    return np.round(numbers, min(15, digits - 1 - Decimal(largest).adjusted())) + 0.0


def significant(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}") + 0.0


def roundest(low: float, high: float) -> float:
    """A number of the fewest digits from `low` up to, but not including, `high`."""
    if low <= 0 < high:
        return 0.0
    middle = low / 2 + high / 2
    tries = (significant(near, digits) for digits in range(1, 16) for near in (middle, low))
    return next((each for each in tries if low <= each < high), low)
