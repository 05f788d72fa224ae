"""The lower level: a real-coded GA for the weights and biases, run for many genomes at once.

Populations have the shape (genome, member, gene). The genes are the weights, then the bias, then
the half-width that the modulus uses.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omniga_weka.core.table import Bools, Floats, Ints
from omniga_weka.methods.nldt.basis import snap, whiten
from omniga_weka.methods.nldt.genome import Genome
from omniga_weka.methods.nldt.rows import NodeRows, draw_by_weight, gini, split_impurity
from omniga_weka.methods.nldt.rule import Rule

_MEMBERS = 40
_GENERATIONS = 50
_WINDOW = 5
_TOLERANCE = 0.02  # of the node's impurity: 0.01 for two equal classes
_CROSSOVER_CHANCE = 0.9
_CROSSOVER_INDEX = 3
_MUTATION_INDEX = 5
_CELLS_IN_CACHE = 2**16


@dataclass(frozen=True)
class Candidate:
    """A genome with the best rule found for it."""

    genome: Genome
    rule: Rule
    impurity: float


def fit_weights(
    genomes: Sequence[Genome], rows: NodeRows, rng: np.random.Generator
) -> list[Candidate]:
    basis = whiten(genomes, rows)
    modulus = np.array([genome.modulus for genome in genomes])
    scorer = _Scorer(basis.axes, modulus, rows)
    tolerance = _TOLERANCE * gini(rows.totals)

    active = np.arange(len(genomes))
    members = _dipoles(basis.axes, modulus, rows, rng)
    members, scores = _survivors(members, scorer.impurity(active, members))
    history = [scores[:, 0].copy()]
    for generation in range(1, _GENERATIONS):
        running = history[-1] > 0
        if generation > _WINDOW:
            running &= history[-1 - _WINDOW] - history[-1] > tolerance
        active = active[running[active]]
        if not len(active):
            break
        children = _offspring(members[active], rng)
        # Children come first and so win ties, which lets a population cross Gini's plateaus.
        members[active], scores[active] = _survivors(
            np.concatenate([children, members[active]], axis=1),
            np.concatenate([scorer.impurity(active, children), scores[active]], axis=1),
        )
        history.append(scores[:, 0].copy())
    return [
        Candidate(genome, basis.rule(index, genome, members[index, 0]), float(scores[index, 0]))
        for index, genome in enumerate(genomes)
    ]


class _Scorer:
    """Gini impurity of whole populations, by two matrix products."""

    def __init__(self, axes: Floats, modulus: Bools, rows: NodeRows) -> None:
        self._axes, self._modulus = axes, modulus
        # Whole numbers that total under 2**24 add up exactly in single precision.
        scale = math.ldexp(1, 23 - math.frexp(rows.weights.sum())[1])
        weights = np.ceil(rows.class_weights * scale)
        self._weights = np.ascontiguousarray(weights.T, dtype=np.float32)
        self._totals = weights.sum(axis=1)
        self._least_side = rows.least_side * scale

    def impurity(self, active: Ints, members: Floats) -> Floats:
        left = np.empty((*members.shape[:2], len(self._totals)), dtype=np.float32)
        step = max(1, _CELLS_IN_CACHE // (members.shape[1] * len(self._weights)))
        for modulus in (False, True):
            alike = np.flatnonzero(self._modulus[active] == modulus)
            for start in range(0, len(alike), step):
                chunk = alike[start : start + step]
                sums = members[chunk, :, :-1] @ self._axes[active[chunk]]
                if modulus:
                    holds = np.abs(sums, out=sums) <= np.abs(members[chunk, :, -1:])
                else:
                    holds = sums <= 0
                left[chunk] = holds.astype(np.float32) @ self._weights
        return split_impurity(left.transpose(2, 0, 1), self._totals, self._least_side)


def _dipoles(axes: Floats, modulus: Bools, rows: NodeRows, rng: np.random.Generator) -> Floats:
    """Planes halfway between two rows of different classes; with the modulus, bands round one."""
    weights = rows.class_weights
    shape = (len(axes), _MEMBERS)
    first = draw_by_weight(weights.sum(axis=1), rng.random(shape))
    second = (first + rng.integers(1, len(weights), shape)) % len(weights)
    labels = np.stack([first, second])
    ends = np.empty((2, *shape, axes.shape[1] - 1))
    for label, class_weights in enumerate(weights):
        end, genome, member = np.nonzero(labels == label)
        drawn = draw_by_weight(class_weights, rng.random(len(end)))
        ends[end, genome, member] = axes[genome, :-1, drawn]
        # One dipole joins two class means. On whitened axes, that is Fisher's discriminant.
        means = (axes[:, :-1] * class_weights).sum(axis=2) / class_weights.sum()
        ends[end[member == 0], genome[member == 0], 0] = means[genome[member == 0]]
    normal = ends[0] - ends[1]
    near, far = (normal * ends).sum(axis=3)
    bias = -np.where(modulus[:, None], near, (near + far) / 2)
    half_width = modulus[:, None] * (near - far) / 2
    members = np.dstack([normal, bias, half_width])
    largest = np.abs(members).max(axis=2, keepdims=True)
    return snap(members / np.where(largest > 0, largest, 1))


def _survivors(members: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """The best of each population, best first."""
    order = np.argsort(scores, axis=1, kind="stable")[:, :_MEMBERS]
    genome = np.arange(len(members))[:, None]
    return members[genome, order], scores[genome, order]


def _offspring(ranked: Floats, rng: np.random.Generator) -> Floats:
    """Binary tournaments, simulated binary crossover and polynomial mutation."""
    count, size, genes = ranked.shape
    winners = rng.integers(size, size=(2, 2, count, size // 2)).min(axis=0)
    mothers, fathers = ranked[np.arange(count)[:, None], winners]
    spread = _power_draw(_CROSSOVER_INDEX, mothers.shape, rng)
    widen, swap, cross = rng.random((3, *mothers.shape)) < 0.5
    spread = np.where(widen, 1 / spread, spread) * (1 - 2 * swap)
    cross &= rng.random((count, size // 2, 1)) < _CROSSOVER_CHANCE
    middle, reach = (mothers + fathers) / 2, np.where(cross, spread, 1) * (mothers - fathers) / 2
    children = np.concatenate([middle + reach, middle - reach], axis=1)
    mutated = np.flatnonzero(rng.random(children.size) < 1 / genes)
    steps = 2 * (1 - _power_draw(_MUTATION_INDEX, mutated.shape, rng))
    children.reshape(-1)[mutated] += np.where(rng.random(len(steps)) < 0.5, steps, -steps)
    return snap(np.clip(children, -1, 1))


def _power_draw(index: int, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Draws of uniform ** (1 / (index + 1)), as the greatest of index + 1 uniform numbers."""
    return np.asarray(rng.random((index + 1, *shape)).max(axis=0))
