"""What every one of our classifiers promises."""

import pickle
import traceback
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import estimator_checks_generator

from omniga_weka import DataWarning, load

# These split rows into folds, so a row of weight 2 is not two rows, and a class needs two rows.
SPLIT_ROWS = {f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")}
# A tuned threshold makes `predict` differ from the largest probability, as it does in
# scikit-learn's TunedThresholdClassifierCV.
THRESHOLD = "check_classifiers_train"
EXCEPTIONS = {"omniga": {*SPLIT_ROWS, THRESHOLD}, "tuned": SPLIT_ROWS}


def patients(labels=("ill", "well"), rows=60):
    rng = np.random.default_rng(0)
    which = np.arange(rows) % len(labels)
    X = pd.DataFrame(
        {
            "level": 10 * which + rng.uniform(1, 4, rows),
            "weight": np.where(np.arange(rows) % 7, rng.normal(70, 9, rows), np.nan),
            "site": pd.Categorical(rng.choice(["hill", "bay"], rows), ["hill", "bay"]),
        }
    )
    return X, pd.Series([labels[at] for at in which], name="state")


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(estimator):
    checks, failures = list(estimator_checks_generator(estimator)), {}
    assert len(checks) > 50
    for instance, check in checks:
        name = check.func.__name__
        if name != "check_array_api_input":  # It needs SciPy to be set up before its import.
            try:
                check(instance)
            except Exception as error:
                failures[name] = error
    if THRESHOLD in failures:
        assert "argmax(y_prob" in "".join(traceback.format_exception(failures[THRESHOLD]))
    expected = EXCEPTIONS.get(estimator.method, ())
    assert {name: error for name, error in failures.items() if name not in expected} == {}


@pytest.mark.parametrize("labels", [(True, False), ("z", "-P 1", "a b")])
def test_labels_come_back_as_given_from_pickle_and_from_file(estimator, labels, tmp_path):
    X, y = patients(labels)
    if len(labels) > 2:
        y = y.astype(pd.CategoricalDtype(labels))
    estimator.fit(X, y).save(tmp_path / "model")
    probabilities = estimator.predict_proba(X)
    assert estimator.classes_.tolist() == sorted(labels)
    assert np.mean(estimator.classes_[probabilities.argmax(axis=1)] == y) > 0.9
    assert np.mean(estimator.predict(X) == y) > 0.9
    for copy in (pickle.loads(pickle.dumps(estimator)), load(tmp_path / "model")):
        assert type(copy) is type(estimator)
        assert str(copy) == str(estimator)
        assert copy.predict(X).dtype == estimator.classes_.dtype
        np.testing.assert_array_equal(copy.predict(X), estimator.predict(X))
        np.testing.assert_array_equal(copy.predict_proba(X[X.columns[::-1]]), probabilities)


def test_weights_and_groups_pass_through_a_pipeline(estimator):
    X, y = pd.DataFrame({"ward": list("ab") * 30}), np.arange(60) % 4 == 0
    name = type(estimator).__name__.lower()
    chances = [
        make_pipeline(FunctionTransformer(), clone(estimator))
        .fit(X, y, **{f"{name}__sample_weight": weights, f"{name}__groups": np.arange(60) // 6})
        .predict_proba(X)[0, 1]
        for weights in (np.where(y, 1, 4), np.where(y, 4, 1))
    ]
    assert chances[0] < chances[1]


def test_a_model_file_holds_no_row_and_no_id(estimator, tmp_path):
    X, y = patients()
    X["patient"] = [f"secret-{row}" for row in range(len(X))]
    # Not extremes, which scaling keeps, and not beside a class border, where a split may sit.
    planted = {0: 68.123456789012, 31: 71.987654321098, 59: 69.555444333222}
    X.loc[list(planted), "weight"] = list(planted.values())
    with pytest.warns(DataWarning, match="'patient'"):
        estimator.fit(X, y).save(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        content = b"".join(archive.read(name) for name in archive.namelist())
    assert b"weight" in content
    assert b"secret" not in content
    for value in planted.values():
        assert str(value)[:12].encode() not in content
        assert np.array(value, ">f8").tobytes() not in content
