"""The genetic operators of the paper's section "The objective function and GA operators".

They draw from `RandomState`, whose streams NumPy has frozen; `Generator`'s may change. Each takes
the same draws whatever the fitness, so searches that an add-on does not affect stay identical and
share all their nodes.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import RandomState

from omniga_weka.core.table import Floats, Ints
from omniga_weka.methods.omniga.genome import PRUNED, THRESHOLD_LIMIT, Encoding, Gene, Genome


def _kinds(encoding: Encoding, random: RandomState) -> list[int]:
    lowest = np.full(encoding.length, PRUNED)
    lowest[0] = 0  # The root is never pruned.
    span = len(encoding.learners) - lowest
    return [int(kind) for kind in lowest + (random.random(encoding.length) * span).astype(int)]


def _thresholds(encoding: Encoding, random: RandomState) -> list[float]:
    return [float(t) for t in (2 * random.random(encoding.length) - 1) * THRESHOLD_LIMIT]


def _masks(encoding: Encoding, chance: float, random: RandomState) -> list[int]:
    bits = random.random((encoding.length, encoding.bit_count)) < chance
    return [int.from_bytes(row, "little") for row in np.packbits(bits, axis=1, bitorder="little")]


def random_genome(encoding: Encoding, random: RandomState) -> Genome:
    kinds, thresholds = _kinds(encoding, random), _thresholds(encoding, random)
    return tuple(map(Gene, kinds, thresholds, _masks(encoding, 0.5, random)))


def mutate(genome: Genome, encoding: Encoding, chance: float, random: RandomState) -> Genome:
    """With the given chance each: draw a type again, draw a threshold again, invert a bit."""
    kinds, thresholds = _kinds(encoding, random), _thresholds(encoding, random)
    flips = _masks(encoding, chance, random)
    new_kind, new_threshold = (random.random((2, encoding.length)) < chance).tolist()
    return tuple(
        Gene(
            kinds[i] if new_kind[i] else gene.kind,
            thresholds[i] if new_threshold[i] else gene.threshold,
            gene.bits ^ flips[i],
        )
        for i, gene in enumerate(genome)
    )


def cross(first: Genome, second: Genome, chance: float, random: RandomState) -> list[Genome]:
    """Two-point crossover that cuts only between nodes."""
    start, end = sorted(random.permutation(len(first) + 1)[:2])
    if random.random() >= chance:
        return [first, second]
    return [
        first[:start] + second[start:end] + first[end:],
        second[:start] + first[start:end] + second[end:],
    ]


def spin_roulette(fitness: Floats, count: int, random: RandomState) -> Ints:
    """Draw in proportion to fitness less the worst. Unfit strings, at -inf, are left out."""
    fit = np.isfinite(fitness)
    shares = np.where(fit, fitness - fitness[fit].min(), 0) if fit.any() else np.ones(len(fit))
    edges = np.cumsum(shares if shares.any() else fit)
    return np.asarray(np.searchsorted(edges, random.random(count) * edges[-1], side="right"))


def breed(
    genomes: Sequence[Genome],
    fitness: Floats,
    encoding: Encoding,
    chances: tuple[float, float],
    random: RandomState,
    count: int | None = None,
) -> list[Genome]:
    """The next generation, given the chances of crossover and of mutation."""
    (crossover, mutation), count = chances, count or len(genomes)
    parents = spin_roulette(fitness, count + count % 2, random).reshape(-1, 2)
    children = [
        child
        for first, second in parents
        for child in cross(genomes[first], genomes[second], crossover, random)
    ]
    return [mutate(child, encoding, mutation, random) for child in children[:count]]
