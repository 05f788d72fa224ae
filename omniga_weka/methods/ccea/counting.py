"""Sets of rows as packed bits, and the hypergeometric fitness that follows from counting them."""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from omniga_weka.core.table import Bools, Floats, Ints

# The last axis holds one set of rows, 64 to a word.
Bits: TypeAlias = NDArray[np.uint64]

_WEIGHT_STEPS = 1024
_BATCH_WORDS = 1 << 19


def pack(flags: Bools) -> Bits:
    padded = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 64) * 64), dtype=bool)
    padded[..., : flags.shape[-1]] = flags
    return np.packbits(padded, axis=-1, bitorder="little").view("<u8")


def unpack(bits: Bits, rows: int) -> Bools:
    return np.unpackbits(bits.view(np.uint8), axis=-1, count=rows, bitorder="little").view(bool)


def batches(items: Ints, words_each: int) -> list[Ints]:
    """`items` in pieces whose bit sets take a few megabytes."""
    step = max(1, _BATCH_WORDS // words_each)
    return [items[start : start + step] for start in range(0, max(len(items), 1), step)]


@dataclass(frozen=True, eq=False)
class Counts:
    """N, X, n and x of the paper's equation 2, for one rule or for many."""

    rows: Floats
    targets: Floats
    matches: Floats
    hits: Floats

    def log10_p(self) -> Floats:
        """log10 of the hypergeometric mass, or 0 where the matches are not rich in targets."""
        rows, targets, matches, hits = np.broadcast_arrays(
            self.rows, self.targets, self.matches, self.hits
        )
        margins = [targets, rows - targets, matches, rows - matches]
        cells = [hits, targets - hits, matches - hits, rows - targets - matches + hits]
        logs = gammaln(np.array([*margins, *cells, rows]) + 1)
        # Rounding makes equal probabilities tie, whatever order their terms were added in.
        mass = np.round((logs[:4].sum(axis=0) - logs[4:].sum(axis=0)) / np.log(10), 8)
        return np.where(hits * rows > targets * matches, mass, 0.0)


@dataclass(frozen=True, eq=False)
class Tally:
    """Weighs sets of rows. A weight is a sum of powers of two, each with a bit set of its own."""

    weights: Floats
    planes: tuple[tuple[float, Bits], ...]
    is_target: Bools
    target: Bits

    @classmethod
    def of(cls, is_target: Bools, weights: Floats) -> Self:
        """Whole weights are numbers of observations. Others are relative, so they average 1."""
        unit = 1.0
        if np.any(weights != np.round(weights)) or weights.sum() > 2**31:
            unit /= _WEIGHT_STEPS
            weights = np.maximum(np.round(weights / weights.mean() * _WEIGHT_STEPS), 1)
        steps = weights.astype(np.int64)
        digits = [(steps >> power) & 1 == 1 for power in range(int(steps.max()).bit_length())]
        planes = [(unit * 2**power, pack(on)) for power, on in enumerate(digits) if on.any()]
        return cls(steps.astype(np.float64) * unit, tuple(planes), is_target, pack(is_target))

    def _weigh(self, bits: Bits, among: Bits | None = None) -> Floats:
        return np.asarray(
            sum(
                np.bitwise_count(bits & (plane if among is None else plane & among)).sum(
                    axis=-1, dtype=np.uint32
                )
                * weight
                for weight, plane in self.planes
            )
        )

    def split(self, bits: Bits) -> tuple[Floats, Floats]:
        """The weight of each set, and of the target rows in it."""
        return self._weigh(bits), self._weigh(bits, self.target)

    def counts(self, counted: Bits, matched: Bits) -> Counts:
        return Counts(*self.split(counted), *self.split(matched))

    def neglect(self, matched: Bits) -> Floats:
        """Each row's claim on new rules: high for a target row that few of `matched` hold."""
        cover = unpack(matched, len(self.weights)).sum(axis=0, dtype=np.int32)
        gap = cover[self.is_target].max() + 1.0 - cover
        return np.asarray(gap * gap * gap * self.weights * self.is_target)
