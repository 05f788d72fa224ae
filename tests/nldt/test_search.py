"""The parts of the search, against slow and plain versions of them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omniga_weka.methods.nldt.basis import snap, whiten
from omniga_weka.methods.nldt.finish import finish_rule
from omniga_weka.methods.nldt.genome import Genome, cross, make_new, mutate, to_entries, to_genome
from omniga_weka.methods.nldt.lower import fit_weights
from omniga_weka.methods.nldt.pruning import prune
from omniga_weka.methods.nldt.rows import NodeRows, gini
from omniga_weka.methods.nldt.rule import Rule
from omniga_weka.methods.nldt.tree import Leaf, Split, rules_of

WIDTH = 4
generators = st.integers(0, 2**32).map(np.random.default_rng)
places = st.tuples(st.integers(0, 2), st.integers(0, WIDTH - 1))
entries = st.dictionaries(places, st.sampled_from([-3, -2, -1, 1, 2, 3]), min_size=1)
genomes = st.builds(to_genome, entries, st.booleans())


def random_rows(rng, count=60):
    classes = np.arange(count) % 3
    return NodeRows(rng.uniform(1, 2, (WIDTH, count)), classes, rng.uniform(0.5, 2, count), 3, 5)


def impurity(rows, left):
    sides = [rows.take(left).totals, rows.take(~left).totals]
    return sum(side.sum() * gini(side) for side in sides) / rows.weights.sum()


def at_most(threshold):
    return Rule((((0, 1),),), (1.0,), None, threshold)


@given(entries, entries, generators)
def test_crossover_only_deals_out_the_parents_entries(mother, father, rng):
    first, second = cross(mother, father, rng)
    for place in {*mother, *father, *first, *second}:
        inherited = sorted([first.get(place, 0), second.get(place, 0)])
        assert inherited == sorted([mother.get(place, 0), father.get(place, 0)])


@given(genomes, generators)
def test_a_child_is_valid_and_new(parent, rng):
    mutant = mutate(to_entries(parent.terms), parent.modulus, WIDTH, rng)
    child = make_new(mutant, {parent}, WIDTH, rng)
    assert child != parent
    assert 1 <= len(set(child.terms)) == len(child.terms) <= 3
    assert all(1 <= abs(exponent) <= 3 for exponent in to_entries(child.terms).values())


@given(st.lists(genomes, min_size=1, max_size=3), generators)
def test_the_lower_level_reports_its_rules_true_impurity(batch, rng):
    rows = random_rows(rng)
    for candidate in fit_weights(batch, rows, rng):
        true = impurity(rows, candidate.rule.holds(rows.scaled))
        assert candidate.impurity == pytest.approx(true, abs=1e-4)


@given(genomes, generators)
def test_the_matrix_product_is_exact_in_any_order(genome, rng):
    axes = whiten([genome], random_rows(rng)).axes[0]
    members = snap(rng.uniform(-1, 1, (40, 4)))
    backwards = sum(members[:, [gene]] * axes[gene] for gene in (3, 2, 1, 0))
    np.testing.assert_array_equal(members @ axes, backwards)


def test_the_lower_level_finds_a_thin_band():
    rng = np.random.default_rng(0)
    scaled = rng.uniform(1, 2, (2, 500))
    inside = np.abs(scaled[0] - 0.5 * scaled[1] - 0.75) < 0.1
    rows = NodeRows(scaled, inside.astype(int), np.ones(500), 2, 5)
    terms = (((0, 1),), ((1, 1),))
    plane, band = fit_weights([Genome(terms, False), Genome(terms, True)], rows, rng)
    assert band.impurity < 0.05 < plane.impurity


@given(generators)
def test_the_final_threshold_is_the_best_allowed(rng):
    rows = random_rows(rng, 30)
    cuts = [rows.scaled[0] <= value for value in rows.scaled[0]]
    allowed = [cut for cut in cuts if min(rows.weights @ cut, rows.weights @ ~cut) >= 5]
    found = impurity(rows, finish_rule(at_most(0), rows).holds(rows.scaled))
    assert found == pytest.approx(min(impurity(rows, cut) for cut in allowed))


@pytest.mark.parametrize(("upper_edge", "centre"), [(2, None), (1.8, 1.6)])
def test_the_modulus_stays_only_if_both_edges_are_needed(upper_edge, centre):
    position = np.linspace(1.005, 1.995, 100)
    inside = (position > 1.4) & (position < upper_edge)
    rows = NodeRows(position[None], inside.astype(int), np.ones(100), 2, 5)
    band = Rule((((0, 1),),), (1.0,), (1.4 + upper_edge) / 2, 0)
    assert finish_rule(band, rows).centre == centre


@given(generators)
def test_a_sample_keeps_each_class_weight(rng):
    rows = random_rows(rng, 300)
    sample = rows.sample(60, rng)
    assert len(sample.classes) <= 60
    np.testing.assert_allclose(sample.totals, rows.totals)


@pytest.mark.parametrize(
    ("strays", "tolerance", "parsimony", "rules"),
    [(20, 0.01, 0, 2), (20, 0.03, 0, 1), (20, 0, 20, 2), (20, 0, 22, 1), (9, 0, 0, 1)],
)
def test_pruning_drops_a_split_that_gains_little(strays, tolerance, parsimony, rules):
    position = np.arange(1000.0)
    classes = ((position >= 500) & (position < 1000 - strays)).astype(int)
    rows = NodeRows(position[None], classes, np.ones(1000), 2, 5)
    lower = Split(at_most(999.5 - strays), Leaf((0, 500 - strays)), Leaf((strays, 0)))
    pruned = prune(Split(at_most(499.5), Leaf((500, 0)), lower), rows, tolerance, parsimony)
    assert len(list(rules_of(pruned))) == rules
    assert rules == 2 or pruned.right == Leaf((strays, 500 - strays))
