"""The paper's rules for splitting, stopping, oversampling and voting, and the cv arithmetic."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from omniga_weka.core.scores import binary_score
from omniga_weka.core.splits import cross_validation_rows, holdout_rows
from omniga_weka.core.table import Column
from omniga_weka.core.thresholds import tune_threshold
from omniga_weka.methods.omniga.ensemble import vote
from omniga_weka.methods.omniga.growth import paper_min_rows, should_stop, smote_percent
from omniga_weka.methods.omniga.preparation import Preparation
from omniga_weka.methods.omniga.tree import Outcome, on_positive_side

seeds = st.integers(0, 2**32 - 1)


@given(st.integers(0, 64).map(lambda n: n / 64), st.floats(-0.65, 0.65))
def test_the_split_is_algorithm_1(p1, threshold):
    score1, score2 = p1, -(1 - p1)
    class_1 = score1 >= threshold if score1 >= abs(score2) else not score2 <= threshold
    assert on_positive_side(np.array([p1]), threshold)[0] == class_1


def test_the_stopping_rules():
    assert (paper_min_rows(2000), paper_min_rows(2001), paper_min_rows(200)) == (100, 100, 10)
    assert [should_stop(rows, 4, 10) for rows in (9, 10)] == [True, False]
    assert [should_stop(rows, 2, 10) for rows in (1001, 1002)] == [False, True]
    assert should_stop(50, 0, 10)
    assert should_stop(50, 50, 10)


def test_smote_applies_beyond_one_to_five_and_to_more_than_one_row():
    assert [smote_percent(60, 10), smote_percent(70, 10), smote_percent(70, 60)] == [0, 250, 250]
    assert smote_percent(70, 1) == 0


def test_a_tied_vote_follows_the_fittest_tree():
    ballots = np.array([[1, 0, 0], [0, 1, 1], [1, 1, 1], [0, 0, 1]], dtype=bool)
    share, chosen = vote([Outcome(None, np.zeros(3), ballot, np.zeros(3)) for ballot in ballots])
    assert (share.tolist(), chosen.tolist()) == ([0.5, 0.5, 0.75], [True, False, True])


@given(seeds)
def test_metrics_equal_scikit_learn_s(seed):
    random = np.random.RandomState(seed)
    truth, scores = random.permutation(30) < 10, random.randint(5, size=30) / 4
    weights, predicted = random.uniform(0.1, 3, 30), scores > 0.4
    for name, reference in {
        "f1": metrics.f1_score,
        "accuracy": metrics.accuracy_score,
        "precision": metrics.precision_score,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "mcc": metrics.matthews_corrcoef,
        "auc": metrics.roc_auc_score,
    }.items():
        expected = reference(truth, scores if name == "auc" else predicted, sample_weight=weights)
        assert binary_score(name, truth, predicted, scores, weights) == pytest.approx(expected)


@given(seeds, st.sampled_from([1e-300, 1e-7, 1, 1e200]))
def test_scaling_maps_the_training_range_to_minus_one_and_one(noisy_table, seed, unit):
    table = noisy_table(rows=30, seed=seed)
    table.values[:, :2] *= unit
    table.values[:, 2] = 7
    scaled = Preparation.fit(table, False, None).apply(table.schema, table.values)
    assert np.allclose(np.nanmin(scaled[:, :2], axis=0), -1)
    assert np.allclose(np.nanmax(scaled[:, :2], axis=0), 1)
    assert not scaled[:, 2].any()
    assert np.array_equal(scaled[:, 3], table.values[:, 3], equal_nan=True)


@given(seeds)
def test_robust_scaling_can_be_read_back_in_the_user_s_units(noisy_table, seed):
    table = noisy_table(rows=30, seed=seed)
    table.values[:, 0] = np.random.RandomState(seed).standard_cauchy(30)
    preparation = Preparation.fit(table, True, None)
    scaled = preparation.apply(table.schema, table.values)[:, 0]
    assert np.allclose([preparation.original_units(0, z) for z in scaled], table.values[:, 0])


def test_rare_categories_and_missing_become_one(noisy_table):
    table = noisy_table(rows=7, columns=3)
    table.values[:, 2] = [3, 3, 1, 1, 0, 2, np.nan]
    columns = (*table.schema.columns[:2], Column("town", tuple("abcd")))
    table = replace(table, schema=replace(table.schema, columns=columns))
    preparation = Preparation.fit(table, True, max_categories=3)
    assert preparation.schema(table.schema).columns[2].categories == (
        "b",
        "d",
        "(other or missing)",
    )
    codes = preparation.apply(table.schema, table.values)[:, 2]
    assert codes.tolist() == [1, 1, 0, 0, 2, 2, 2]


@given(seeds)
def test_splits_are_stratified_and_keep_groups_whole(noisy_table, seed):
    table = noisy_table(rows=200, positive_share=0.2)
    assert np.bincount(table.classes[holdout_rows(table, seed)]).tolist() == [24, 6]
    grouped = replace(table, groups=np.arange(200) // 8)
    folds = cross_validation_rows(grouped, 5, seed)
    assert sorted(np.concatenate(folds)) == list(range(200))
    for rows in [*folds, holdout_rows(grouped, seed)]:
        assert set(np.bincount(grouped.groups[rows])) <= {0, 8}


def draw(seed=0, rows=20_000):
    random = np.random.RandomState(seed)
    chance = random.beta(1, 3, rows)
    return chance, random.random(rows) < chance, np.ones(rows)


def test_thresholds_land_where_theory_puts_them():
    chance, truth, weights = draw()
    best = {
        m: tune_threshold(chance, truth, weights, m)
        for m in ("f1", "accuracy", "balanced_accuracy")
    }
    half_of_f1 = metrics.f1_score(truth, chance >= best["f1"]) / 2
    expected = {"f1": half_of_f1, "accuracy": 0.5, "balanced_accuracy": truth.mean()}
    assert best == pytest.approx(expected, abs=0.03)
