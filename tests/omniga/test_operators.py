import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import RandomState

from omniga_weka.methods.omniga.genome import PRUNED, Encoding, Gene
from omniga_weka.methods.omniga.learners import Size
from omniga_weka.methods.omniga.operators import breed, cross, mutate, random_genome, spin_roulette
from omniga_weka.methods.omniga.settings import load_settings

LEARNERS = load_settings("paper", None, rows=100, problems=1).learners
ENCODING = Encoding(LEARNERS, depth=5, size=Size(20))
randoms = st.integers(0, 2**32 - 1).map(RandomState)


@given(randoms, st.floats(0, 1), st.integers(2, 7))
def test_bred_strings_stay_within_the_encoding(random, chance, size):
    parents = [random_genome(ENCODING, random) for _ in range(size)]
    children = breed(parents, random.random(size), ENCODING, (chance, chance), random)
    assert len(children) == size
    for genome in children:
        assert len(genome) == 31
        assert genome[0].kind != PRUNED
        for gene in genome:
            assert -1 <= gene.kind <= 3
            assert abs(gene.threshold) <= 0.65
            assert 0 <= gene.bits < 2**ENCODING.bit_count


@given(randoms)
def test_crossover_swaps_one_run_of_whole_nodes(random):
    first, second = random_genome(ENCODING, random), random_genome(ENCODING, random)
    left, right = cross(first, second, 1.0, random)
    swapped = [i for i in range(31) if left[i] != first[i]]
    assert swapped == list(range(swapped[0], swapped[-1] + 1))
    assert all({left[i], right[i]} == {first[i], second[i]} for i in range(31))
    assert cross(first, second, 0.0, random) == [first, second]


@given(randoms)
def test_certain_mutation_inverts_bits_and_draws_thresholds_again(random):
    genome = random_genome(ENCODING, random)
    assert mutate(genome, ENCODING, 0.0, random) == genome
    mutant = mutate(genome, ENCODING, 1.0, random)
    assert {gene.kind for gene in mutant} != {PRUNED}
    for before, after in zip(genome, mutant, strict=True):
        assert before.bits ^ after.bits == 2**ENCODING.bit_count - 1
        assert before.threshold != after.threshold


def test_the_wheel_follows_fitness_less_the_worst():
    def shares(*fitness):
        picks = spin_roulette(np.array(fitness), 20_000, RandomState(0))
        return np.bincount(picks, minlength=len(fitness)) / 20_000

    assert np.allclose(shares(0.5, 0.6, 0.8, -np.inf), [0, 0.25, 0.75, 0], atol=0.01)
    assert np.allclose(shares(0.7, 0.7, -np.inf), [0.5, 0.5, 0], atol=0.01)
    assert np.allclose(shares(-np.inf, -np.inf), [0.5, 0.5], atol=0.01)


def test_a_pruned_node_takes_its_subtree_with_it():
    genome = [Gene(2, 0.0, 0)] * 31
    assert ENCODING.decode(tuple(genome)).size == 31
    genome[1] = Gene(PRUNED, 0.0, 0)
    plan = ENCODING.decode(tuple(genome))
    assert (plan.size, plan.children[0]) == (16, None)


def test_the_bits_reach_every_value_and_early_stopping_only_with_its_add_on():
    mlp = LEARNERS[0]

    def decoded(bits, stop_early):
        return mlp.fill(mlp.decode(bits, stop_early)[0], Size(20))

    plain = {decoded(bits, False) for bits in range(2**mlp.bit_count)}
    early = {decoded(bits, True) for bits in range(2**mlp.bit_count)}
    assert plain == set(mlp.grid(20))
    assert (len(plain), len(early)) == (16, 64)
    assert {learner.options[-1] for learner in early} == {"10", "25", "50", "100"}
    wanted = decoded(mlp.encode({"rate": 0.3, "hidden": 8}), False)
    assert str(wanted) == "MultilayerPerceptron -L 0.3 -H 8 -N 500"
