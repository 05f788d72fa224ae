import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omniga_weka import CCEAClassifier, InputError
from omniga_weka.core.table import Schema, Table
from omniga_weka.methods.ccea.significance import PermutationTest, shuffled_classes


def searched(X, y, seed=0, n_jobs=None, **rows):
    search = {"population": 100, "generations": 2, "max_order": 2, "n_jobs": n_jobs}
    return CCEAClassifier(**search, permutations=9, level=0.1, random_state=seed).fit(X, y, **rows)


def grouped(classes, groups):
    schema = Schema((), "y", ("a", "b"), 1)
    return Table(schema, np.empty((len(groups), 0)), classes, np.ones(len(groups)), groups)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.integers(-9, 0), min_size=19, max_size=60), st.integers(-10, 0))
def test_significant_means_below_the_printed_threshold(chance_best, log10_p):
    test = PermutationTest(tuple(chance_best), 0.05)
    assert test.is_significant(log10_p) == (log10_p < test.threshold)


def test_a_tie_with_chance_counts_against_the_clause():
    test = PermutationTest((-5.0, -3.0, -1.0), 0.25)
    assert [test.p_value(log10_p) for log10_p in (-6, -5, -2, -1)] == [0.25, 0.5, 0.75, 1]


def test_noise_fills_the_archive_but_is_seldom_significant():
    rng = np.random.default_rng(0)
    archives = [
        searched(rng.normal(size=(30, 8)), np.arange(30) % 3, seed).archive_ for seed in range(30)
    ]
    assert sum(len(archive) > 0 for archive in archives) >= 25
    # 3 of 30 are expected at level 0.1, and a valid test exceeds 7 less than once in 100.
    assert sum(archive.significant.any() for archive in archives) <= 7


def test_repeated_rows_of_a_subject_fool_the_test_unless_groups_are_given():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(20), 10)
    alarms = np.zeros(2)
    for seed in range(20):
        X, y = rng.normal(size=(20, 5))[groups], (np.arange(20) % 2)[groups]
        alarms += [
            searched(X, y, seed, groups=given).archive_.significant.any()
            for given in (False, groups)
        ]
    assert alarms[0] >= 18
    assert alarms[1] <= 6


def test_groups_of_one_label_are_shuffled_whole():
    groups = np.random.default_rng(0).integers(10, size=80) * 7
    shuffled = shuffled_classes(grouped(groups % 2, groups), np.random.default_rng(0))
    labels = dict(zip(groups, shuffled, strict=True))
    assert shuffled.tolist() == [labels[group] for group in groups]
    assert sum(labels.values()) == 5
    assert not np.array_equal(shuffled, groups % 2)


def test_labels_that_vary_within_groups_are_shuffled_within_them():
    rng = np.random.default_rng(0)
    groups, classes = rng.integers(10, size=80), rng.integers(2, size=80)
    shuffled = shuffled_classes(grouped(classes, groups), rng)
    assert np.array_equal(np.bincount(groups, shuffled), np.bincount(groups, classes))
    assert not np.array_equal(shuffled, classes)


def test_unequal_weights_are_refused():
    X = np.arange(20.0)[:, None]
    with pytest.raises(InputError, match="equal weight"):
        searched(X, X[:, 0] > 9, sample_weight=[1, 2] * 10)


def test_the_number_of_workers_changes_nothing():
    X = np.random.default_rng(0).normal(size=(60, 4))
    assert searched(X, X[:, 0] > 0, n_jobs=2).model_ == searched(X, X[:, 0] > 0).model_
