"""The age-layered search with an archive by order, which both stages run.

An individual is one row of integers: its genes in rising order, padded with `NO_GENE`. Its order is
its number of genes. Every step works on a whole population.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.random import Generator

from omniga_weka.core.table import Bools, Floats, Ints
from omniga_weka.methods.ccea.counting import Bits

NO_GENE = np.iinfo(np.int64).max
LAYERS = 5
GENERATIONS_PER_LAYER = 5
CROSSOVER_RATE = 0.5
TOURNAMENT = 3


class Species(Protocol):
    """What is particular to clauses, or to disjunctions. Lower fitness is better."""

    @property
    def max_order(self) -> int: ...

    def spawn(self, count: int, archive: Ints, rng: Generator) -> Ints: ...

    def cross(self, parents: Ints, entrants: Ints, rng: Generator) -> tuple[Ints, Ints]:
        """Children, and which entrant of its tournament (fittest first) each parent took."""

    def mutate(self, parents: Ints, rng: Generator) -> Ints: ...

    def refine(self, archive: Ints, rng: Generator) -> tuple[Ints, Ints]:
        """Further children of the archive, and the place of each one's parent."""

    def complexity(self, genes: Ints) -> Ints:
        """Of equally fit individuals, the archive prefers the less complex."""

    def fitness(self, genes: Ints) -> Floats:
        """Infinite for an individual that is to be discarded."""

    def admits(self, genes: Ints, fitness: Floats) -> Bools:
        """Whether each individual may enter the archive, if there is room."""

    def niches(self, genes: Ints) -> Ints:
        """Of individuals whose rows here are equal, the archive keeps only the fittest."""


@dataclass(frozen=True)
class Budget:
    layer_size: int
    generations: int
    bin_size: int


@dataclass(frozen=True, eq=False)
class Archive:
    """The archived individuals, fittest first, and the fitness evaluations spent on them."""

    genes: Ints
    fitness: Floats
    evaluations: int
    best_by_generation: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class _Pool:
    """Individuals with the epoch in which their oldest ancestor was drawn."""

    genes: Ints
    fitness: Floats
    epoch: Ints

    def __getitem__(self, which: Ints | Bools) -> "_Pool":
        return _Pool(self.genes[which], self.fitness[which], self.epoch[which])

    def __add__(self, other: "_Pool") -> "_Pool":
        return _Pool(
            np.concatenate([self.genes, other.genes]),
            np.concatenate([self.fitness, other.fitness]),
            np.concatenate([self.epoch, other.epoch]),
        )


def orders(genes: Ints) -> Ints:
    return np.asarray((genes != NO_GENE).sum(axis=-1))


def tidy(genes: Ints, width: int) -> Ints:
    """Sort each row and drop its repeats. A row with more than `width` genes comes back empty."""
    genes = np.sort(genes, axis=1)
    genes[:, 1:][genes[:, 1:] == genes[:, :-1]] = NO_GENE
    genes.sort(axis=1)
    genes[orders(genes) > width] = NO_GENE
    return genes[:, :width]


def _fingerprints(genes: Ints) -> Bits:
    """A 64-bit hash of each row, which sorts many times faster than the row itself."""
    mixed = genes.astype(np.uint64)
    for odd in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
        mixed = (mixed ^ (mixed >> 31)) * odd
    return np.asarray((mixed ^ (mixed >> 29)).sum(axis=1))


def _is_first(genes: Ints) -> Bools:
    first = np.zeros(len(genes), dtype=bool)
    first[np.unique(_fingerprints(genes), return_index=True)[1]] = True
    return first


def _fittest(groups: Ints, fitness: Floats, count: int) -> Ints:
    """Indices of each group's `count` fittest members, by group and then by fitness."""
    ranked = np.lexsort((fitness, groups))
    place = np.arange(len(ranked)) - np.searchsorted(groups[ranked], groups[ranked])
    return ranked[place < count]


def _breed(species: Species, pool: _Pool, layers: Ints, rng: Generator) -> tuple[Ints, Ints]:
    """One child a member, and its epoch. `pool` is sorted by `layers` and then by fitness."""
    layer_start = np.searchsorted(layers, layers)
    layer_mates = np.searchsorted(layers, layers, side="right") - layer_start - 1
    crosses = (rng.random(len(layers)) < CROSSOVER_RATE) & (layer_mates > 0)
    parents = np.flatnonzero(crosses)
    # A tournament among the others of the parent's layer. A lower place is a fitter member.
    places = rng.random((len(parents), TOURNAMENT)) * layer_mates[parents, None]
    entrants = layer_start[parents, None] + np.sort(places.astype(np.int64), axis=1)
    entrants += entrants >= parents[:, None]  # Step over the parent itself.
    crossed, taken = species.cross(pool.genes[parents], pool.genes[entrants], rng)
    mates = entrants[np.arange(len(parents)), taken]
    return (
        np.concatenate([crossed, species.mutate(pool.genes[~crosses], rng)]),
        np.concatenate([np.minimum(pool.epoch[parents], pool.epoch[mates]), pool.epoch[~crosses]]),
    )


def _admit(species: Species, archive: _Pool, new: _Pool, bin_size: int) -> tuple[_Pool, _Pool]:
    """The archive after `new` has applied to it, and all who were refused or evicted."""
    bins = orders(archive.genes)
    thresholds = np.full(species.max_order + 1, -np.inf)
    np.maximum.at(thresholds, bins, archive.fitness)
    thresholds[np.bincount(bins, minlength=len(thresholds)) < bin_size] = np.inf
    admitted = new.fitness < thresholds[orders(new.genes)]
    if admitted.any():
        admitted[admitted] = species.admits(new.genes[admitted], new.fitness[admitted])
    if not admitted.any():
        return archive, new
    rivals = archive + new[admitted]
    rivals = rivals[np.lexsort((species.complexity(rivals.genes), rivals.fitness))]
    best = np.flatnonzero(_is_first(species.niches(rivals.genes)))
    kept = np.zeros(len(rivals.genes), dtype=bool)
    kept[best[_fittest(orders(rivals.genes[best]), rivals.fitness[best], bin_size)]] = True
    return rivals[kept], rivals[~kept] + new[~admitted]


def _offspring(
    species: Species, layered: _Pool, archive: _Pool, generation: int, size: int, rng: Generator
) -> tuple[Ints, Ints]:
    """The generation's children and their epochs. Each epoch starts with a layer of newcomers."""
    epoch, step = divmod(generation, GENERATIONS_PER_LAYER)
    # The archive's youngest members breed too, as a layer of their own.
    youngest = np.sort(np.argsort(-archive.epoch, kind="stable")[: LAYERS * size])
    layers = np.concatenate([layered.epoch, np.full(len(youngest), epoch + 1)])
    batches = [_breed(species, layered + archive[youngest], layers, rng)]
    refined, parents = species.refine(archive.genes, rng)
    batches.append((refined, archive.epoch[parents]))
    if step == 0:
        batches.append((species.spawn(size, archive.genes, rng), np.full(size, epoch)))
    genes, epochs = zip(*batches, strict=True)
    return np.vstack(genes), np.concatenate(epochs)


def evolve(
    species: Species, budget: Budget, rng: Generator, tick: Callable[[], None] = lambda: None
) -> Archive:
    """Run the search, calling `tick` after each generation."""
    nobody = np.empty((0, species.max_order), dtype=np.int64)
    archive = layered = _Pool(nobody, np.empty(0), np.empty(0, dtype=np.int64))
    evaluations, best_by_generation = 0, []
    for generation in range(budget.generations):
        genes, epochs = _offspring(species, layered, archive, generation, budget.layer_size, rng)
        # Only children that are neither empty nor already alive are scored.
        living = np.concatenate([archive.genes, layered.genes])
        novel = _is_first(np.concatenate([living, genes]))[len(living) :] & (genes[:, 0] != NO_GENE)
        new = _Pool(genes[novel], species.fitness(genes[novel]), epochs[novel])
        evaluations += len(new.genes)
        archive, outside = _admit(species, archive, new[np.isfinite(new.fitness)], budget.bin_size)
        # The rest compete within their layer, until it is too old.
        layered += outside
        layered = layered[layered.epoch > generation // GENERATIONS_PER_LAYER - LAYERS]
        layered = layered[_fittest(layered.epoch, layered.fitness, budget.layer_size)]
        best_by_generation.append(float(archive.fitness.min(initial=0)))
        tick()
    return Archive(archive.genes, archive.fitness, evaluations, tuple(best_by_generation))
