"""The second stage (DNFEA): how ORs of archived clauses are drawn, varied and judged."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from omniga_weka.core.table import Bools, Floats, Ints
from omniga_weka.methods.ccea.clauses import Clauses
from omniga_weka.methods.ccea.counting import Bits, Counts, Tally, batches, unpack
from omniga_weka.methods.ccea.layers import NO_GENE, orders, tidy

_MATE_BY_FITNESS_RATE = 0.25
_FLIP_RATE = 0.2
# What new target rows and new other rows are worth: most targets, best difference, fewest others.
_ROW_VALUES = np.array([[1, 0], [1, -1], [0, -1]])


@dataclass(frozen=True, eq=False)
class Disjunctions:
    """The `Species` whose genes are places in the clause archive.

    Each array has an entry for each clause, and a last, neutral one that stands for `NO_GENE`.
    """

    tally: Tally
    matched: Bits
    unknown: Bits
    tests: Ints
    test_cost: float
    max_order: int

    @classmethod
    def of(cls, clauses: Clauses, archive: Ints, max_order: int, test_cost: float) -> Self:
        matched = clauses.index.matching(archive)
        unknown = np.broadcast_to(~clauses.index.evaluable(archive), matched.shape)
        nothing = np.zeros(clauses.index.words, dtype=np.uint64)
        return cls(
            clauses.tally,
            np.vstack([matched, nothing]),
            np.vstack([unknown, nothing]),
            np.append(orders(archive), 0),
            test_cost,
            min(max_order, len(archive)),
        )

    @property
    def _clause_count(self) -> int:
        return len(self.tests) - 1

    def _places(self, genes: Ints) -> Ints:
        """Indices into the arrays, slot first, without the slots that nobody uses."""
        width = int(orders(genes).max(initial=1))
        return np.moveaxis(np.minimum(genes[..., :width], self._clause_count), -1, 0)

    def _union(self, sets: Bits, genes: Ints) -> Bits:
        union = np.zeros((*genes.shape[:-1], sets.shape[1]), dtype=np.uint64)
        for places in self._places(genes):
            union |= sets[places]
        return union

    def _worth(self, rows: Bits, row_values: Ints) -> Floats:
        weight, targets = self.tally.split(rows)
        return np.asarray(targets * row_values[:, :1] + (weight - targets) * row_values[:, 1:])

    def spawn(self, count: int, archive: Ints, rng: Generator) -> Ints:
        """Random clauses, by preference those that match target rows the archive neglects."""
        neglect = self.tally.neglect(self._union(self.matched, archive))
        claims = np.array([neglect[unpack(rows, len(neglect))].sum() for rows in self.matched[:-1]])
        genes = rng.choice(len(claims), size=(count, self.max_order), p=claims / claims.sum())
        genes[np.arange(self.max_order) > rng.integers(self.max_order, size=(count, 1))] = NO_GENE
        return tidy(genes, self.max_order)

    def cross(self, parents: Ints, entrants: Ints, rng: Generator) -> tuple[Ints, Ints]:
        """The union or the intersection with a mate, or a uniform mix if they share too little."""
        count = len(parents)
        new = self._union(self.matched, entrants) & ~self._union(self.matched, parents)[:, None]
        taken = self._worth(new, _ROW_VALUES[rng.integers(3, size=count)]).argmax(axis=1)
        taken[rng.random(count) < _MATE_BY_FITNESS_RATE] = 0
        both = np.sort(np.hstack([parents, entrants[np.arange(count), taken]]), axis=1)
        keep = np.zeros(both.shape, dtype=bool)
        keep[:, 1:] = (both[:, 1:] == both[:, :-1]) & (both[:, 1:] != NO_GENE)
        keep |= (keep.sum(axis=1, keepdims=True) < 2) & (rng.random(both.shape) < 0.5)
        keep |= rng.random((count, 1)) < 0.5
        return tidy(np.where(keep, both, NO_GENE), self.max_order), taken

    def mutate(self, parents: Ints, rng: Generator) -> Ints:
        """Flip a random clause, add the most useful one, or drop the least useful one."""
        count = len(parents)
        flips, adds = rng.random(count) < _FLIP_RATE, rng.random(count) < 0.5
        adds, drops = adds & ~flips, ~adds & ~flips
        toggled = rng.integers(self._clause_count, size=count)
        parts = batches(parents[adds], self.matched.size)
        toggled[adds] = np.concatenate([self._best_additions(part, rng) for part in parts])
        parts = batches(parents[drops], self.max_order * self.matched.shape[1])
        toggled[drops] = np.concatenate([self._worst_members(part, rng) for part in parts])
        present = parents == toggled[:, None]
        added = np.where(present.any(axis=1), NO_GENE, toggled)
        return tidy(np.column_stack([np.where(present, NO_GENE, parents), added]), self.max_order)

    def _best_additions(self, genes: Ints, rng: Generator) -> Ints:
        new = self.matched[:-1] & ~self._union(self.matched, genes)[:, None]
        worth = self._worth(new, _ROW_VALUES[rng.integers(2, size=len(genes))])
        return np.asarray(worth.argmax(axis=1))

    def _worst_members(self, genes: Ints, rng: Generator) -> Ints:
        """The clause with the fewest target rows, or the most other rows, that only it matches."""
        members = self.matched[self._places(genes)]
        once, twice = np.zeros_like(members[0]), np.zeros_like(members[0])
        for rows in members:
            twice |= once & rows
            once |= rows
        own = np.moveaxis(members & ~twice, 0, 1)
        worth = self._worth(own, _ROW_VALUES[2 * rng.integers(2, size=len(genes))])
        worth[genes[:, : len(members)] == NO_GENE] = np.inf
        return np.asarray(genes[np.arange(len(genes)), worth.argmin(axis=1)])

    def refine(self, archive: Ints, rng: Generator) -> tuple[Ints, Ints]:
        return archive[:0], np.empty(0, dtype=np.int64)

    def complexity(self, genes: Ints) -> Ints:
        return np.asarray(self.tests[self._places(genes)].sum(axis=0))

    def _counts(self, genes: Ints) -> Counts:
        """A row counts if a clause matches it, or if every clause can be evaluated on it."""
        matched = self._union(self.matched, genes)
        return self.tally.counts(matched | ~self._union(self.unknown, genes), matched)

    def fitness(self, genes: Ints) -> Floats:
        log10_p = self._counts(genes).log10_p()
        cost = self.test_cost * self.complexity(genes)
        return np.where(log10_p < 0, np.round(log10_p + cost, 8), np.inf)

    def admits(self, genes: Ints, fitness: Floats) -> Bools:
        return np.ones(len(genes), dtype=bool)

    def niches(self, genes: Ints) -> Ints:
        return genes
