"""The commands that give a paper its figures."""

import io
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score

from omniga_weka import NLDTClassifier, WekaClassifier, explain, load

LOGISTIC = "--method weka --classifier weka.classifiers.functions.Logistic"


@pytest.fixture(autouse=True)
def uncompiled_shap(monkeypatch):
    """Numba would compile for longer than all these tests take."""
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")


@pytest.fixture
def visits(omniga):
    """visits.csv: two visits of each patient, with gaps, text and a row that has no label."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"patient_id": [f"{n // 2:03}" for n in range(100)]})
    frame["base"], frame["=site"] = rng.normal(size=100), rng.choice(["bay", "hill"], 100)
    ill = frame["base"] + (frame["=site"] == "bay") + rng.normal(size=100) > 1
    frame["outcome"] = np.where(ill, "ill", "well")
    frame.loc[5, "outcome"], frame.loc[7, "base"], frame.loc[9, "=site"] = None, None, None
    frame.to_csv("visits.csv", index=False)
    return frame


def printed(result):
    return pd.read_csv(io.StringIO(result.stdout), dtype={"patient_id": str})


def test_every_command_names_and_uses_the_threshold_in_force(omniga, visits):
    trained = omniga(f"train visits.csv -o model {LOGISTIC} --sensitivity 0.9").stdout
    threshold = load("model").threshold_
    said = f"The threshold for ill is {threshold}, set on out-of-fold scores"
    assert said in trained and said in omniga("show model").stdout
    for flag, cut in [("", threshold), ("--threshold 0.6", 0.6)]:
        rows = printed(omniga(f"predict model visits.csv {flag}")).drop(5)
        assert (rows.prediction == "ill").equals(rows.p_ill >= cut)
        found = json.loads(omniga(f"evaluate model visits.csv {flag} --json").stdout)
        expected = recall_score(visits.outcome.drop(5), rows.prediction, pos_label="ill")
        assert (found["threshold"], found["metrics"]["sensitivity"]) == (cut, expected)
    omniga("report model -o page.html --threshold 0.6")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "is 0.6, as given" in page and "sensitivity" not in page
    assert "weka.classifiers" not in omniga("show model").stdout
    assert "regression [weka.classifiers.functions" in omniga("show model --flags").stdout


def test_evaluate_resamples_patients_and_scores_each_subgroup(omniga, visits):
    def result(options):
        return json.loads(omniga(f"evaluate model {options} --json --resamples 200").stdout)

    omniga(f"train visits.csv -o model {LOGISTIC}")
    whole = result("visits.csv --by =site")
    assert whole["groups"] == 50 and result("visits.csv --no-group")["groups"] is None
    assert list(whole["subgroups"]) == ["bay", "hill", "(missing)"]
    visits[visits["=site"] == "hill"].to_csv("hill.csv", index=False)
    assert whole["subgroups"]["hill"].items() <= result("hill.csv").items()
    assert all(low <= whole["metrics"][x] <= high for x, (low, high) in whole["intervals"].items())
    assert len(omniga("evaluate model visits.csv").stdout.splitlines()) < 24
    assert "only 3 groups" in omniga("evaluate model visits.csv --group =site").stderr
    for bad, complaint in [
        ("--by base", "bands"),
        ("--by x", "no column"),
        ("--resamples 5", "200"),
    ]:
        assert complaint in omniga(f"evaluate model visits.csv {bad}", fails=True).stderr


def test_compare_writes_the_predictions_that_it_scored(omniga, visits, monkeypatch):
    monkeypatch.setattr("omniga_weka.methods.contenders._LEARNERS", ("J48",))
    line = f"compare visits.csv {LOGISTIC} --folds 2 --repeats 2 --jobs 1 --specificity 0.8 --json"
    results = json.loads(omniga(f"{line} --predictions out.csv --report out.html").stdout)[
        "results"
    ]
    rows = pd.read_csv("out.csv", dtype={"patient_id": str})
    given = visits.iloc[rows.row - 1]
    assert rows.patient_id.tolist() == given.patient_id.tolist()
    assert rows.actual.tolist() == given.outcome.tolist() and len(rows) == 2 * 99
    assert rows.groupby(["repeat", "patient_id"]).fold.nunique().max() == 1

    def auc(part):
        return roc_auc_score(part.actual == "ill", part.p_ill)

    by_fold = [auc(part) for _, part in rows.groupby(["repeat", "fold"])]
    assert results["weka"]["fold_scores"]["auc"] == pytest.approx(by_fold)
    assert all(results[x]["metrics"]["specificity"]["mean"] > 0.7 for x in ("weka", "J48"))
    page = Path("out.html").read_text(encoding="utf-8")
    assert f"<b>{auc(rows[:99]):.3f}</b> AUC" in page and "Decision curve" in page
    assert "overwrite" in omniga(f"{line} --predictions visits.csv", fails=True).stderr


def test_contributions_sum_to_the_probability(omniga, visits):
    omniga(f"train visits.csv -o model {LOGISTIC}")
    visits[4:10].to_csv("few.csv", index=False)
    visits[7:8].to_csv("one.csv", index=False)
    found = printed(omniga("explain model few.csv --background visits.csv"))
    assert list(found) == ["patient_id", "base", "input_base", "'=site"]
    risks = printed(omniga("predict model visits.csv")).p_ill
    np.testing.assert_allclose(found.iloc[:, 1:].sum(axis=1), risks[4:10], atol=1e-12)
    assert found.base[0] == pytest.approx(risks.mean(), abs=0.02)
    assert ((found["'=site"] > 0) == (visits["=site"][4:10] == "bay").to_numpy())[:5].all()
    alone = printed(omniga("explain model one.csv --background visits.csv"))
    assert alone.iloc[0].tolist() == found.iloc[3].tolist()
    assert "--background" in omniga("explain model one.csv", fails=True).stderr


def test_each_of_several_classes_is_explained(omniga, visits):
    grade = pd.cut(visits.pop("base"), [-9, -0.5, 0.5, 9], labels=["low", "mid", "top"])
    visits.assign(outcome=grade, size=grade.cat.codes + 0.5)[:24].to_csv("g.csv", index=False)
    omniga("train g.csv -o model --method nldt --generations 1 --target outcome")
    found, risks = printed(omniga("explain model g.csv")), printed(omniga("predict model g.csv"))
    assert found["class"].tolist() == ["low", "mid", "top"] * 24
    np.testing.assert_allclose(found.iloc[:, 2:].sum(axis=1), risks.iloc[:, 2:].stack(), atol=1e-12)


def test_shap_plots_the_explanation_in_the_user_s_words(visits):
    import matplotlib.pyplot as plt
    import shap

    X = visits[["base", "=site"]].assign(tiny=visits.base * 1e-12)
    model = NLDTClassifier(generations=1, max_depth=2).fit(X[10:], visits.outcome[10:])
    np.random.seed(1)
    found = explain(model, X[:3], background=X)
    assert np.random.random() == np.random.RandomState(1).random()
    sums = found.base_values + found.values.sum(axis=1)
    np.testing.assert_allclose(sums, model.predict_proba(X[:3])[:, 0])
    plt.switch_backend("agg")
    axes = shap.plots.waterfall(found[0], show=False)
    ticks = [tick.get_text() for each in axes.figure.axes for tick in each.get_yticklabels()]
    plt.close("all")
    assert f"{X['=site'][0]} = =site" in ticks


def test_a_wide_table_s_idle_features_are_explained_together():
    X = np.random.default_rng(0).normal(size=(30, 300))
    model = WekaClassifier(positive=True).fit(X, X[:, 217] > 0)
    found = explain(model, X[:2], background=X)
    assert found.feature_names == ["x217", "299 other features"]
    sums = found.base_values + found.values[:, 0]
    np.testing.assert_allclose(sums, model.predict_proba(X[:2])[:, 1], atol=1e-12)


def test_without_shap_the_error_names_the_extra(omniga, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "shap", None)
    assert "pip install shap" in omniga("explain model cohort.csv", fails=True).stderr
