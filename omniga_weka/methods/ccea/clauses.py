"""The first stage: how conjunctive clauses are drawn, varied and judged."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from omniga_weka.core.table import Bools, Floats, Ints
from omniga_weka.methods.ccea.counting import Counts, Tally, batches
from omniga_weka.methods.ccea.index import (
    Index,
    choice_of,
    ends_of,
    feature_of,
    make_ranges,
    make_tests,
)
from omniga_weka.methods.ccea.layers import NO_GENE, orders, tidy
from omniga_weka.methods.ccea.rules import Clause

REMOVAL_RATE = 0.75  # The paper's P_wc.
_ADDITION_RATE = 0.5
_CONDITIONAL_P = 0.05
_NICHE_ZONES = 4
_DRAWS_PER_TEST = 4


def _below(limits: Ints, rng: Generator) -> Ints:
    """`rng.integers(limits)`, several times faster."""
    return (rng.random(limits.shape) * limits).astype(np.int64)


def _tests_around(index: Index, features: Ints, levels: Ints, rng: Generator) -> Ints:
    """Tests that the given levels pass: that category alone, or a random range around the value."""
    top = index.sizes[features] - 1
    first, last = _below(levels + 1, rng), levels + _below(top - levels + 1, rng)
    shape = rng.integers(3, size=len(features))
    first, last = np.where(shape == 0, 0, first), np.where(shape == 1, top, last)
    whole = (first == 0) & (last == top)
    ranges = make_ranges(np.where(whole, levels, first), np.where(whole, levels, last))
    return make_tests(features, np.where(index.nominal[features], 1 << levels, ranges))


def _altered_sets(masks: Ints, sizes: Ints, rng: Generator) -> Ints:
    """Add or delete a value, or change one. A set that would be empty or whole is inverted."""
    whole = (1 << sizes) - 1
    one, other = 1 << _below(sizes, rng), 1 << _below(sizes, rng)
    swaps = (masks & one == 0) != (masks & other == 0)
    altered = masks ^ one ^ np.where(swaps, other, 0)
    return np.where((altered == 0) | (altered == whole), masks ^ whole, altered)


def _altered_ranges(first: Ints, last: Ints, sizes: Ints, rng: Generator) -> Ints:
    """Move one end, by a step that is as likely to be fine as coarse."""
    top, count = sizes - 1, len(sizes)
    scale = 2 << _below(np.frexp(sizes)[1].astype(np.int64), rng)
    step = (1 + _below(scale, rng)) * (2 * rng.integers(2, size=count) - 1)
    lower = rng.random(count) < 0.5
    moved = np.minimum(np.maximum(np.where(lower, first, last) + step, 0), top)
    kept = np.where(lower, last, first)
    first, last = np.minimum(moved, kept), np.maximum(moved, kept)
    whole = (first == 0) & (last == top)
    return make_ranges(np.where(whole, moved, first), np.where(whole, moved, last))


def _is_copy_or_empty(tests: Ints, keep: Bools, from_mate: Bools, is_pair: Bools) -> Bools:
    """Whether each child would test exactly one parent's features, or none."""
    in_both = np.pad(is_pair, [(0, 0), (1, 0)]) | np.pad(is_pair, [(0, 0), (0, 1)])
    irrelevant = in_both | (tests == NO_GENE)
    like_mate = ((keep == from_mate) | irrelevant).all(axis=1)
    like_parent = ((keep != from_mate) | irrelevant).all(axis=1)
    return np.asarray(like_mate | like_parent | ~(keep & (tests != NO_GENE)).any(axis=1))


@dataclass(frozen=True, eq=False)
class Clauses:
    """The `Species` whose genes are the tests of an `Index`."""

    index: Index
    tally: Tally
    max_order: int
    sensitivity: str | None

    def spawn(self, count: int, archive: Ints, rng: Generator) -> Ints:
        """Clauses that each match a target row, by preference one that the archive neglects."""
        claims = np.cumsum(self.tally.neglect(self.index.matching(archive)))
        rows = np.searchsorted(claims, rng.random(count) * claims[-1], side="right")
        features = rng.integers(
            len(self.index.features), size=(count, _DRAWS_PER_TEST * self.max_order)
        )
        levels = self.index.levels[features, rows[:, None]].astype(np.int64)
        repeated = np.tril(features[:, :, None] == features[:, None, :], -1).any(axis=2)
        used = (levels >= 0) & ~repeated
        used &= np.cumsum(used, axis=1) <= rng.integers(1, self.max_order + 1, size=(count, 1))
        genes = np.full(features.shape, NO_GENE)
        genes[used] = _tests_around(self.index, features[used], levels[used], rng)
        return tidy(genes, self.max_order)

    def cross(self, parents: Ints, entrants: Ints, rng: Generator) -> tuple[Ints, Ints]:
        """Each feature's test, or its absence, comes from either parent."""
        tests = np.hstack([parents, entrants[:, 0]])
        by_feature = np.argsort(feature_of(tests), axis=1, kind="stable")
        tests = np.take_along_axis(tests, by_feature, axis=1)
        # Where both parents test a feature, their two tests now lie side by side.
        is_pair = feature_of(tests)[:, 1:] == feature_of(tests)[:, :-1]
        keep = rng.random(tests.shape) < 0.5
        keep[:, 1:] = np.where(is_pair, ~keep[:, :-1], keep[:, 1:])
        # A draw that gives nothing new is turned into its opposite.
        keep ^= _is_copy_or_empty(tests, keep, by_feature >= self.max_order, is_pair)[:, None]
        children = tidy(np.where(keep, tests, NO_GENE), self.max_order)
        return children, np.zeros(len(parents), dtype=np.int64)

    def mutate(self, parents: Ints, rng: Generator) -> Ints:
        """Add a test on an absent feature, or else remove or alter one test."""
        index, count, order = self.index, len(parents), orders(parents)
        features = rng.integers(len(index.features), size=count)
        adds = (rng.random(count) < _ADDITION_RATE) & (order < self.max_order)
        adds &= (feature_of(parents) != features[:, None]).all(axis=1)
        added = _tests_around(index, features, _below(index.sizes[features], rng), rng)

        members, slots = np.arange(count), _below(order, rng)
        tests = parents[members, slots]
        nominal, sizes = index.nominal[feature_of(tests)], index.sizes[feature_of(tests)]
        choices = choice_of(tests)
        if nominal.any():
            choices[nominal] = _altered_sets(choices[nominal], sizes[nominal], rng)
        if not nominal.all():
            choices[~nominal] = _altered_ranges(*ends_of(tests[~nominal]), sizes[~nominal], rng)
        removes = (rng.random(count) < REMOVAL_RATE) & (order > 1)
        altered = np.where(removes, NO_GENE, make_tests(feature_of(tests), choices))

        children = parents.copy()
        children[members, np.where(adds, order, slots)] = np.where(adds, added, altered)
        return np.sort(children, axis=1)

    def refine(self, archive: Ints, rng: Generator) -> tuple[Ints, Ints]:
        """Move an end of one range in each clause, which `mutate` does too seldom to settle it."""
        sizes = self._sizes_of_ranges(archive)
        parents = np.flatnonzero((sizes > 2).any(axis=1))
        children, sizes = archive[parents], sizes[parents]
        if len(parents):
            at = np.arange(len(parents)), (rng.random(sizes.shape) + (sizes > 2)).argmax(axis=1)
            ranges = _altered_ranges(*ends_of(children[at]), sizes[at], rng)
            children[at] = make_tests(feature_of(children[at]), ranges)
        return children, parents

    def _counts(self, genes: Ints) -> Counts:
        return self.tally.counts(self.index.evaluable(genes), self.index.matching(genes))

    def fitness(self, genes: Ints) -> Floats:
        parts = batches(genes, self.max_order * self.index.words)
        log10_p = np.concatenate([self._counts(part).log10_p() for part in parts])
        return np.where(log10_p < 0, log10_p, np.inf)

    def admits(self, genes: Ints, fitness: Floats) -> Bools:
        # A clause that describes the only row of a class has P = 1 / rows, and so just fails.
        admitted: Bools = fitness < np.round(-np.log10(self.tally.weights.sum()), 8)
        if self.sensitivity is not None:
            parts = batches(genes[admitted], self.max_order**2 * self.index.words)
            admitted[admitted] = np.concatenate([self._needs_every_test(part) for part in parts])
        return admitted

    def _needs_every_test(self, genes: Ints) -> Bools:
        """The sensitivity test: compare each clause with itself less each one of its tests."""
        owners, slots = np.nonzero(genes != NO_GENE)
        whole = genes[owners]
        reduced = np.where(np.arange(self.max_order) == slots[:, None], NO_GENE, whole)
        if self.sensitivity == "fitness":
            needed = self._counts(genes).log10_p()[owners] < self._counts(reduced).log10_p()
        else:
            among = self.index.matching(reduced) & self.index.evaluable(whole)
            counts = self.tally.counts(among, self.index.matching(genes)[owners])
            # A feature with many values offers many tests that pass by chance.
            sizes = self.index.sizes[feature_of(genes[owners, slots])]
            needed = counts.log10_p() <= np.log10(np.minimum(_CONDITIONAL_P, 1 / sizes))
        return ~np.isin(np.arange(len(genes)), owners[~needed])

    def _sizes_of_ranges(self, genes: Ints) -> Ints:
        """The number of levels of each numeric test's feature, and 0 for every other gene."""
        sizes = np.append(np.where(self.index.nominal, 0, self.index.sizes), 0)
        return sizes[np.minimum(feature_of(genes), len(sizes) - 1)]

    def complexity(self, genes: Ints) -> Ints:
        """The number of range ends that are not open."""
        sizes, (first, last) = self._sizes_of_ranges(genes), ends_of(genes)
        return np.asarray(np.sum([(first > 0) & (sizes > 0), last < sizes - 1], axis=(0, 2)))

    def niches(self, genes: Ints) -> Ints:
        """Reduce ranges to their shapes, or one good clause would fill its bin with near copies.

        A range leaves out mainly low values, mainly high ones, or a good part of both. In the last
        case it matters, too, in which zone its middle lies.
        """
        sizes, (first, last) = self._sizes_of_ranges(genes), ends_of(genes)
        beyond = sizes - 1 - last
        is_band = np.minimum(first, beyond) * _NICHE_ZONES * 2 > sizes
        zone = (first + last) * _NICHE_ZONES // np.maximum(2 * sizes, 1)
        shapes = make_tests(feature_of(genes), np.where(is_band, 2 + zone, first > beyond))
        return np.where(sizes > _NICHE_ZONES, shapes, genes)

    def decode(self, genes: Ints) -> tuple[Clause, ...]:
        counts = self._counts(genes)
        figures = np.broadcast_arrays(counts.matches, counts.hits, counts.targets, counts.log10_p())
        return tuple(
            Clause(self.index.conditions(clause), *map(float, row))
            for clause, *row in zip(genes, *figures, strict=True)
        )
