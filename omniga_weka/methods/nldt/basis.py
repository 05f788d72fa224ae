"""The power laws of many genomes as uncorrelated axes, on which the lower level searches.

Power laws of numbers from 1 to 2 are nearly collinear, so good weights lie in a thin sliver of the
box. Whitening widens it. A rule is the same at any scale, so no rule is gained or lost.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omniga_weka.core.table import Floats
from omniga_weka.methods.nldt.genome import Genome
from omniga_weka.methods.nldt.rows import NodeRows
from omniga_weka.methods.nldt.rule import MAX_TERMS, Rule, power_law

_GRID = 2.0**20
_AXIS_LIMIT = 2.0**10
_LEAST_SPREAD = 1e-9


def snap(numbers: Floats) -> Floats:
    """Round to a grid on which products and their sums are exact, in any order a BLAS picks."""
    return np.asarray(np.rint(numbers * _GRID) / _GRID)


@dataclass(frozen=True, eq=False)
class Basis:
    """`axes[g]` is `mixing[g]` times genome g's power laws. The last of each is the constant 1."""

    axes: Floats
    mixing: Floats

    def rule(self, index: int, genome: Genome, member: Floats) -> Rule:
        """A lower-level member in terms of the power laws, with +1 as its largest weight."""
        *weights, bias = (member[:-1, None] * self.mixing[index]).sum(axis=0).tolist()
        ranked = sorted(zip(weights, genome.terms, strict=False), key=lambda pair: -abs(pair[0]))
        lead = ranked[0][0] or 1.0
        terms = tuple(term for _, term in ranked)
        shares = tuple(weight / lead for weight, _ in ranked)
        if genome.modulus:
            return Rule(terms, shares, -bias / lead, abs(float(member[-1]) / lead))
        return Rule(terms, shares, None, -bias / lead)


def whiten(genomes: Sequence[Genome], rows: NodeRows) -> Basis:
    """Weighted Gram-Schmidt. An absent or redundant term gives an axis of zeros."""
    axes = np.zeros((len(genomes), MAX_TERMS + 1, len(rows.classes)))
    axes[:, -1] = 1
    for index, genome in enumerate(genomes):
        for slot, term in enumerate(genome.terms):
            axes[index, slot] = power_law(term, rows.scaled)
    mixing = np.tile(np.eye(MAX_TERMS + 1), (len(genomes), 1, 1))
    shares = rows.weights / rows.weights.sum()
    for slot in range(MAX_TERMS):
        axis, mix = axes[:, slot], mixing[:, slot]
        size = axis.max(axis=1, keepdims=True)
        for earlier in (-1, *range(slot)):
            overlap = (axis * axes[:, earlier] * shares).sum(axis=1, keepdims=True)
            axis -= overlap * axes[:, earlier]
            mix -= overlap * mixing[:, earlier]
        spread = np.sqrt((axis * axis * shares).sum(axis=1, keepdims=True))
        spread[spread <= _LEAST_SPREAD * size] = np.inf
        axis /= spread
        mix /= spread
    return Basis(snap(np.clip(axes, -_AXIS_LIMIT, _AXIS_LIMIT)), mixing)
