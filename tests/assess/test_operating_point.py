import json
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.metrics import recall_score
from sklearn.model_selection import GroupKFold, cross_val_score

from omniga_weka import (
    CCEAClassifier,
    DataWarning,
    InputError,
    NLDTClassifier,
    OmniGAClassifier,
    TunedWekaClassifier,
    WekaClassifier,
    load,
)
from omniga_weka.core.operating_point import Aim, decide, threshold_for
from omniga_weka.core.table import Schema, Table

LOGISTIC = "weka.classifiers.functions.Logistic"


def patients(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2))
    return X, np.where(X.sum(axis=1) + rng.normal(size=rows) > 0.8, "ill", "well")


@pytest.mark.parametrize(("kind", "label"), [("sensitivity", "ill"), ("specificity", "well")])
def test_new_rows_get_what_was_asked_for(kind, label):
    (X, y), (new, truth) = patients(1000), patients(5000, seed=1)
    model = WekaClassifier(LOGISTIC, **{kind: 0.9}).fit(X, y)
    error = np.sqrt(0.9 * 0.1 * (1 / np.sum(y == label) + 1 / np.sum(truth == label)))
    assert abs(recall_score(truth, model.predict(new), pos_label=label) - 0.9) < 2 * error


def test_the_threshold_is_not_set_on_rows_that_the_model_remembers():
    forest = WekaClassifier("weka.classifiers.trees.RandomForest", "-I 30", sensitivity=0.85)
    new, truth = patients(2000, seed=1)
    assert recall_score(truth, forest.fit(*patients(400)).predict(new), pos_label="ill") > 0.78


@given(
    st.sampled_from(["sensitivity", "specificity"]),
    st.floats(0.05, 1),
    st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.integers(1, 5)), min_size=2),
)
def test_the_aim_is_met_on_the_scores_that_set_it(kind, wanted, rows):
    scores, weights = np.array(rows).T
    classes, both = np.arange(len(rows)) % 2, np.column_stack([1 - scores, scores])
    table = Table(Schema((), "y", ("a", "b"), 1), both[:, :0], classes, weights)
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        threshold = threshold_for(Aim(kind, wanted), table, both, both**2)
    own = classes == (kind == "sensitivity")
    for probabilities in (both, both**2):
        right = decide(table.schema, probabilities, threshold).classes == classes
        assert np.average(right[own], weights=weights[own]) >= wanted - 1e-9


@pytest.mark.filterwarnings("ignore:to reach a")
@pytest.mark.parametrize(
    "model",
    [
        OmniGAClassifier(population=2, generations=0, n_jobs=1, threshold=0.2),
        TunedWekaClassifier("J48", tune_threshold=True, n_jobs=1, threshold=0.2),
        NLDTClassifier(generations=1, max_depth=1, specificity=0.6),
        CCEAClassifier(generations=2, population=10, sensitivity=0.6),
    ],
    ids=lambda model: model.method,
)
def test_every_method_keeps_its_threshold_through_a_file(model, tmp_path):
    X, y = patients(80)
    model.fit(X, y).save(tmp_path / "model")
    copy, risks = load(tmp_path / "model"), model.predict_proba(X)[:, 0]
    assert copy.threshold_ == model.threshold_
    assert np.array_equal(copy.predict(X) == "ill", risks >= model.threshold_)
    assert np.array_equal(copy.predict(X, threshold=0.7) == "ill", risks >= 0.7)
    assert f"The threshold for ill is {model.threshold_}, " in str(copy)


def test_the_files_for_weka_end_with_the_threshold_in_force():
    fitted = WekaClassifier(threshold=0.2).fit(*(rows := patients(40))).fitted_
    *_, last = fitted.view().weka_files(fitted.labelled(*rows), 0)
    assert json.dumps(last.content) == '{"positive": "ill", "from": 0.2}'


@pytest.mark.parametrize(
    ("given", "labels", "complaint"),
    [
        ({"sensitivity": 0.9, "threshold": 0.5}, "ab", "give only one"),
        ({"specificity": 90}, "ab", "above 0 and up to 1, not 90"),
        ({"threshold": "high"}, "ab", "not 'high'"),
        ({"sensitivity": 0.9}, "abc", "needs two classes, but 'class' has 3"),
    ],
)
def test_an_impossible_aim_is_refused(given, labels, complaint):
    with pytest.raises(InputError, match=complaint):
        WekaClassifier(**given).fit(patients(12)[0], list(labels * 6)[:12])


def test_too_few_rows_and_a_useless_threshold_are_announced():
    model = WekaClassifier("weka.classifiers.rules.ZeroR", sensitivity=0.99)
    with pytest.warns(DataWarning, match="too few"), pytest.warns(match="every row one label"):
        model.fit(*patients(40))


def test_metadata_routing_hands_the_groups_to_fit(monkeypatch):
    seen, train = [], WekaClassifier.fit_table

    def watched(self, table, seed):
        seen.append(len(set(table.groups)))
        return train(self, table, seed)

    monkeypatch.setattr(WekaClassifier, "fit_table", watched)
    with config_context(enable_metadata_routing=True):
        routed = {"params": {"groups": np.arange(60) // 5}, "error_score": "raise"}
        cross_val_score(WekaClassifier(), *patients(60), cv=GroupKFold(3), **routed)
    assert seen == [8, 8, 8]
