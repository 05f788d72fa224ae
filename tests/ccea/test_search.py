"""The bit-set machinery against plain evaluation of the same rules on the same values."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom

from omniga_weka.core.table import Column, Schema, Table
from omniga_weka.methods.ccea import index as index_module
from omniga_weka.methods.ccea.clauses import Clauses
from omniga_weka.methods.ccea.counting import Counts, Tally, pack, unpack
from omniga_weka.methods.ccea.disjunctions import Disjunctions
from omniga_weka.methods.ccea.index import Index, cut_between, feature_of
from omniga_weka.methods.ccea.layers import NO_GENE, Budget, evolve, orders, tidy
from omniga_weka.methods.ccea.rules import Clause

quick = settings(max_examples=30, deadline=None, derandomize=True)
NOBODY = np.empty((0, 4), dtype=np.int64)


def mixed_table(rng, rows, missing, heaviest=1):
    """Two numeric columns and three nominal ones, the last too wide for one mask."""
    sizes = {"two": 2, "five": 5, "many": 90}
    columns = [Column("real"), Column("count")]
    columns += [Column(name, tuple(map(str, range(size)))) for name, size in sizes.items()]
    values = np.column_stack(
        [rng.normal(size=rows), *(rng.integers(size, size=rows) for size in (4, *sizes.values()))]
    )
    classes = ((values[:, 0] > 0) & (values[:, 2] == 1)) ^ (rng.random(rows) < 0.2)
    classes[:2] = False, True
    values[2:][rng.random(values[2:].shape) < missing] = np.nan
    weights = rng.integers(1, heaviest + 1, size=rows).astype(float)
    return Table(Schema(tuple(columns), "y", ("no", "yes"), 1), values, classes * 1, weights)


def species_of(table, sensitivity=None):
    return Clauses(Index.of(table), Tally.of(table.is_positive, table.weights), 4, sensitivity)


def varied_clauses(species, rng):
    genes = species.spawn(30, NOBODY, rng)
    for _ in range(3):
        genes = genes[orders(genes) > 0]
        crossed, _ = species.cross(genes, rng.permutation(genes)[:, None], rng)
        genes = np.vstack([species.mutate(genes, rng), crossed[:5]])
    return genes[orders(genes) > 0]


def known(table, clause):
    return ~np.isnan(table.values[:, [test.column for test in clause.conditions]]).any(axis=1)


def scipy_log10_p(table, counted, matched):
    rows, targets, matches, hits = (
        int(table.weights[among].sum())
        for among in (counted, counted & table.is_positive, matched, matched & table.is_positive)
    )
    if hits * rows <= targets * matches:
        return math.inf
    return hypergeom.logpmf(hits, rows, targets, matches) / math.log(10)


@st.composite
def cases(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    rows, missing = draw(st.integers(4, 200)), draw(st.sampled_from([0, 0.1, 0.5]))
    return mixed_table(rng, rows, missing, draw(st.sampled_from([1, 5]))), rng


@quick
@given(cases())
def test_clause_fitness_equals_scipy_on_the_rows_with_no_missing_value(case):
    table, rng = case
    species = species_of(table)
    genes = varied_clauses(species, rng)
    expected = [
        scipy_log10_p(table, known(table, clause), clause.holds(table.values))
        for clause in species.decode(genes)
    ]
    assert species.fitness(genes) == pytest.approx(expected, abs=1e-7)


@quick
@given(cases())
def test_disjunction_fitness_equals_scipy_plus_the_cost_of_its_tests(case):
    table, rng = case
    clauses = species_of(table)
    archive = varied_clauses(clauses, rng)
    decoded = clauses.decode(archive)
    species = Disjunctions.of(clauses, archive, 3, test_cost=0.5)
    genes = tidy(rng.integers(len(archive), size=(8, 3)), 3)
    genes = np.vstack([species.mutate(genes, rng), species.cross(genes, genes[::-1, None], rng)[0]])
    genes = genes[orders(genes) > 0]
    for members, fitness in zip(genes, species.fitness(genes), strict=True):
        chosen = [decoded[place] for place in members if place != NO_GENE]
        matched = np.any([clause.holds(table.values) for clause in chosen], axis=0)
        counted = matched | np.all([known(table, clause) for clause in chosen], axis=0)
        cost = 0.5 * sum(len(clause.conditions) for clause in chosen)
        assert fitness == pytest.approx(scipy_log10_p(table, counted, matched) + cost, abs=1e-7)


@quick
@given(cases())
def test_no_test_is_empty_or_the_whole_domain_and_no_feature_is_tested_twice(case):
    table, rng = case
    species = species_of(table)
    genes = varied_clauses(species, rng)
    for row, clause in zip(genes, species.decode(genes), strict=True):
        assert len(set(feature_of(row[row != NO_GENE]))) == len(clause.conditions)
        for test in clause.conditions:
            present = ~np.isnan(table.values[:, test.column])
            assert 0 < test.matches(table.values).sum() < present.sum()


@pytest.mark.parametrize("sensitivity", ["conditional", "fitness"])
def test_a_clause_is_admitted_only_if_it_needs_every_test(sensitivity):
    rng = np.random.default_rng(0)
    table = mixed_table(rng, 300, 0.1)
    lenient = species_of(table)
    archive = evolve(lenient, Budget(30, 15, 20), rng)

    def is_needed(clause, dropped):
        rest = Clause(tuple(test for test in clause.conditions if test != dropped), 0, 0, 0, 0)
        passes = rest.holds(table.values) & np.ones(len(table), dtype=bool)
        if sensitivity == "fitness":
            return clause.log10_p < scipy_log10_p(table, known(table, rest), passes) - 1e-7
        among = passes & known(table, clause)
        size = next(len(f.least) for f in lenient.index.features if f.column == dropped.column)
        bar = math.log10(min(0.05, 1 / size))
        return scipy_log10_p(table, among, clause.holds(table.values)) <= bar

    expected = [
        all(is_needed(clause, test) for test in clause.conditions)
        for clause in lenient.decode(archive.genes)
    ]
    admitted = species_of(table, sensitivity).admits(archive.genes, archive.fitness)
    assert admitted.tolist() == expected
    assert 0 < sum(expected) < len(expected)


def test_the_archive_has_bounded_bins_of_distinct_clauses_under_the_threshold():
    rng = np.random.default_rng(0)
    archive = evolve(species_of(mixed_table(rng, 300, 0.1)), Budget(30, 20, 7), rng)
    assert np.bincount(orders(archive.genes))[2:4].tolist() == [7, 7]
    assert len(np.unique(archive.genes, axis=0)) == len(archive.genes)
    assert np.all(np.diff(archive.fitness) >= 0)
    assert archive.fitness.max() <= math.log10(1 / 300)


def test_thinned_levels_still_match_what_the_printed_rule_matches(monkeypatch):
    monkeypatch.setattr(index_module, "_INDEX_BYTES", 1)
    rng = np.random.default_rng(0)
    table = mixed_table(rng, 500, 0.1)
    species = species_of(table)
    genes = varied_clauses(species, rng)
    assert species.index.sizes[0] == 32
    assert np.array_equal(
        unpack(species.index.matching(genes), len(table)),
        [clause.holds(table.values) for clause in species.decode(genes)],
    )


@pytest.mark.parametrize(
    ("counts", "expected"),
    [((10, 5, 4, 4), math.log10(1 / 42)), ((64, 32, 8, 8), -2.624), ((10, 5, 4, 2), 0)],
)
def test_worked_examples(counts, expected):
    assert Counts(*np.array(counts, dtype=float)).log10_p() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("scale", [1e-6, 1.0, 1e15])
def test_fractional_weights_count_in_proportion_whatever_their_scale(scale):
    rng = np.random.default_rng(0)
    weights, is_target, rows = rng.random(200), rng.random(200) < 0.5, rng.random(200) < 0.5
    relative = weights / weights.mean()
    assert Tally.of(is_target, weights * scale).split(pack(rows)) == pytest.approx(
        (relative[rows].sum(), relative[rows & is_target].sum()), rel=1e-3
    )


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.sets(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2))
def test_a_cut_separates_its_neighbours(pair):
    below, above = sorted(pair)
    assert below <= cut_between(below, above) < above


def test_a_cut_is_short():
    assert [cut_between(*gap) for gap in [(0, 1), (48.7, 51.9), (40, 41)]] == [0.5, 50, 40.5]
