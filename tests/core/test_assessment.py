import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from omniga_weka import DataWarning, InputError
from omniga_weka.assess.estimates import estimate
from omniga_weka.assess.figures import assess
from omniga_weka.core.coding.training import prepare
from omniga_weka.core.metrics import METRICS
from omniga_weka.core.model import Prediction
from omniga_weka.core.splits import outer_splits


@given(st.integers(2, 5), st.integers(0, 1000))
def test_metrics_equal_scikit_learn(classes, seed):
    rng = np.random.default_rng(seed)
    truth, weights = np.arange(40) % classes, rng.uniform(0.5, 3, 40)
    probabilities = rng.dirichlet(np.ones(classes), 40)
    chosen = probabilities.argmax(axis=1)
    pair, weighted = (truth, chosen), {"sample_weight": weights}
    averaged = {"average": "binary" if classes == 2 else "macro", "zero_division": 0, **weighted}
    scores = probabilities[:, 1] if classes == 2 else probabilities
    assert assess(truth, Prediction(probabilities, chosen), weights, 1, METRICS) == pytest.approx(
        {
            "f1": metrics.f1_score(*pair, **averaged),
            "accuracy": metrics.accuracy_score(*pair, **weighted),
            "precision": metrics.precision_score(*pair, **averaged),
            "balanced_accuracy": metrics.balanced_accuracy_score(*pair, **weighted),
            "mcc": metrics.matthews_corrcoef(*pair, **weighted),
            "auc": metrics.roc_auc_score(truth, scores, multi_class="ovr", **weighted),
        }
    )


def test_rows_of_one_class_measure_only_accuracy():
    zeros = np.zeros(4, dtype=int)
    scores = assess(zeros, Prediction(np.tile([0.9, 0.1], (4, 1)), zeros), np.ones(4), 1, METRICS)
    assert {name: x for name, x in scores.items() if not np.isnan(x)} == {"accuracy": 1}


def test_the_interval_allows_for_shared_training_rows():
    found = estimate(np.array([0.5, 0.6, 0.7, 0.6, 0.6, np.nan]), folds=5)
    margin = 2.7764 * np.sqrt(0.005 * (1 / 5 + 1 / 4))
    assert (found.low, found.mean, found.high) == pytest.approx(
        (0.6 - margin, 0.6, 0.6 + margin), abs=1e-4
    )


def test_outer_folds_keep_groups_whole_and_differ_between_repeats():
    groups = np.arange(96) // 4
    table = prepare(np.zeros((96, 1)), groups % 2, groups=groups).table
    splits = outer_splits(table, folds=4, repeats=2, seed=0)
    assert all(not set(groups[train]) & set(groups[test]) for train, test in splits)
    assert sorted(np.concatenate([test for _, test in splits[:4]])) == list(range(96))
    assert len({tuple(test) for _, test in splits}) == 8


def test_a_small_class_lowers_the_fold_count():
    table = prepare(np.zeros((23, 1)), ["rare"] * 3 + ["usual"] * 20).table
    with pytest.warns(DataWarning, match="3 folds.*'rare'"):
        assert len(outer_splits(table, folds=5, repeats=1, seed=0)) == 3


def test_a_class_within_one_group_cannot_be_cross_validated():
    table = prepare(np.zeros((12, 1)), list("aaaabbbbbbbb"), groups=np.arange(12) // 4).table
    with pytest.raises(InputError, match="'a' has only one group"):
        outer_splits(table, folds=2, repeats=1, seed=0)
