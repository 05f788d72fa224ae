import io
import itertools
import json
import re
import signal
import subprocess
import sys
import threading
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from omniga_weka import load, read_data, read_table

QUICK = {
    "omniga": "--population 2 --generations 0 --jobs 1",
    "nldt": "--generations 3",
    "ccea": "--population 20 --generations 10",
    "weka": "--classifier weka.classifiers.trees.J48 --options '-M 3'",
}


def table(result):
    return pd.read_csv(io.StringIO(result.stdout), dtype=str)


def ctrl_c_at_step_5(title):
    """Stands in for the progress bar."""
    steps = itertools.count(1)

    def progress(done, total):
        if next(steps) == 5:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    return nullcontext(progress)


def test_train_says_what_it_read_and_claims_no_score(omniga, cohort):
    cohort.loc[:1, "outcome"] = None
    cohort.to_csv("cohort.csv", index=False)
    lines = omniga("train cohort.csv -o model --method weka").stdout.splitlines()
    assert lines[:7] == [
        "Read 60 rows from cohort.csv",
        "  Class     outcome: relapse (19), stable (39)",
        "  Positive  relapse",
        "  Numeric   marker",
        "  Nominal   site (2 values)",
        "  Left out  2 rows: no label",
        "  Left out  patient_id: a row counter",
    ]
    assert len(lines) == 9


@pytest.mark.parametrize("method", QUICK)
def test_three_classes_through_every_command(omniga, method):
    iris = load_iris(as_frame=True)
    rows = iris.data.assign(species=iris.target_names[iris.target])
    rows[::2].to_csv("train.csv", index=False)
    rows[1::2].to_csv("test.csv", index=False)
    trained = omniga(f"train train.csv -o model --method {method} {QUICK[method]} --json")
    assert json.loads(trained.stdout)["data"]["classes"] == dict.fromkeys(iris.target_names, 25)

    predicted = table(omniga("predict model test.csv"))
    assert list(predicted) == ["prediction", "p_setosa", "p_versicolor", "p_virginica"]
    X, y = read_table("test.csv")
    np.testing.assert_array_equal(predicted.iloc[:, 1:].map(float), load("model").predict_proba(X))

    scores = json.loads(omniga("evaluate model test.csv --json").stdout)
    assert scores["metrics"]["accuracy"] == np.mean(predicted["prediction"] == y) > 0.85
    assert scores["confusion"] == pd.crosstab(y, predicted["prediction"]).to_numpy().tolist()
    shown = omniga("show model").stdout
    assert json.loads(omniga("show model --json").stdout)["description"].split("\n")[0] in shown
    assert "petal" in shown
    assert all(line.expandtabs() in shown for line in str(load("model")).splitlines()[1:])


def test_predict_matches_by_name_and_copies_ids_as_spelled(omniga, cohort, model):
    new = cohort.drop(columns="outcome").assign(site="valley", sample_no="007", by="me")
    new[new.columns[::-1]].rename(columns=str.upper).to_csv("new.csv", index=False)
    result = omniga("predict model new.csv --id by")
    predicted = table(result)
    assert list(predicted)[:4] == ["BY", "SAMPLE_NO", "PATIENT_ID", "prediction"]
    assert predicted["PATIENT_ID"].equals(cohort["patient_id"])
    assert set(predicted["SAMPLE_NO"]) == {"007"}
    assert predicted["prediction"].equals(cohort["outcome"])
    assert "'site'" in result.stderr and "'valley'" in result.stderr
    assert json.loads(omniga("predict model new.csv --json").stdout)[1]["PATIENT_ID"] == "0001"


def test_evaluate_matches_labels_by_name_and_knows_the_training_rows(omniga, model):
    Path("test.arff").write_text(
        "@relation t\n@attribute outcome {stable,relapse}\n@attribute site {hill,harbour}\n"
        "@attribute marker numeric\n@data\nstable,hill,1\nrelapse,hill,9\nrelapse,hill,2,{2}\n"
    )
    result = omniga("evaluate model test.arff")
    assert "Positive class: relapse" in result.stdout
    assert ["Accuracy", "0.500"] in [line.split()[:2] for line in result.stdout.splitlines()]
    assert not result.stderr
    assert "trained on these rows" in omniga("evaluate model cohort.csv").stderr


def test_options_give_columns_their_roles(omniga, cohort):
    roles = cohort.assign(stage=np.arange(60) % 2, family=np.arange(60) // 4)
    roles.to_csv("roles.csv", index=False)
    result = omniga(
        "train roles.csv -o model --method weka --json --target outcome --positive stable "
        "--keep patient_id --id site --nominal stage --group family"
    )
    summary = json.loads(result.stdout)["data"]
    assert (summary["positive"], summary["groups"]) == ("stable", 15)
    assert (summary["numeric"], list(summary["nominal"])) == (["patient_id", "marker"], ["stage"])
    assert summary["columns_left_out"] == {"site": "named as an ID", "family": "the group"}


@pytest.mark.parametrize(
    ("written", "printed"), [("0 1", "0 1"), ("0.0 1.0", "0 1"), ("01 02", "01 02")]
)
def test_numbers_as_labels(omniga, cohort, written, printed):
    relapse = cohort["outcome"] == "relapse"
    cohort.assign(outcome=np.where(relapse, *written.split())).to_csv("coded.csv", index=False)
    omniga("train coded.csv -o model --method weka")
    predicted = table(omniga("predict model coded.csv"))["prediction"]
    assert predicted.tolist() == np.where(relapse, *printed.split()).tolist()


def test_odd_text_stays_text(omniga, cohort):
    labels = {"relapse": "[bold]-P 'x', {y}%", "stable": "\x1b[2J:smile:"}
    odd = cohort.assign(outcome=cohort["outcome"].map(labels))
    odd.rename(columns={"marker": "[/red] -Z", "patient_id": "prediction"}).to_csv(
        "odd.csv", index=False
    )
    for line in ("train odd.csv -o m --method weka", "show m", "evaluate m odd.csv"):
        text = omniga(line).stdout
        assert labels["relapse"] in text and "\\x1b[2J:smile:" in text and "\x1b" not in text
    omniga("predict m odd.csv -o out.arff")
    written = read_data("out.arff").frame
    assert list(written)[:2] == ["input_prediction", "prediction"]
    assert written["prediction"].tolist() == odd["outcome"].tolist()


def test_ccea_writes_its_archive_and_heat_map(omniga, cohort):
    Path("small.toml").write_text("max_order = 1\ngenerations = 5\n")
    omniga(
        "train cohort.csv -o model --method ccea --settings small.toml --permutations 19 --jobs 1 "
        "--archive clauses.csv --heat-map map.svg"
    )
    archive = pd.read_csv("clauses.csv")
    assert set(archive["order"]) == {1}
    assert "marker" in archive["clause"][0] and archive["significant"][0]
    assert "marker" in Path("map.svg").read_text()


def test_compare_scores_rows_that_were_held_out(omniga, cohort):
    noise = np.random.default_rng(0).permutation(cohort["outcome"])
    cohort.assign(outcome=noise).to_csv("noise.csv", index=False)
    memorising = "--method weka --classifier weka.classifiers.lazy.IBk"
    line = f"compare noise.csv {memorising} --folds 2 --metric accuracy --jobs 1 --cache cache"
    results = json.loads(omniga(f"{line} --json").stdout)["results"]
    assert list(results) == [
        "weka",
        "MultilayerPerceptron",
        "RandomForest",
        "Logistic",
        "J48",
        "constant",
    ]
    own, tree = (results[name]["metrics"]["accuracy"] for name in ("weka", "J48"))
    assert own["low"] <= own["mean"] < 0.8
    assert results["J48"]["lead"]["mean"] == pytest.approx(own["mean"] - tree["mean"])
    assert f"{own['mean']:.3f} ({own['low']:.3f} to {own['high']:.3f})" in omniga(line).stdout


def test_a_stopped_search_is_saved_and_can_be_repeated(omniga, cohort, monkeypatch):
    line = "train cohort.csv --population 4 --generations 200 --jobs 1"
    with monkeypatch.context() as patch:
        patch.setattr("omniga_weka.cli.train.progress_bar", ctrl_c_at_step_5)
        assert "--stop-like stopped" in omniga(f"{line} -o stopped").stdout
    omniga(f"{line} -o again --stop-like stopped")
    assert load("again").search_ == load("stopped").search_
    assert omniga("predict again cohort.csv").stdout == omniga("predict stopped cohort.csv").stdout


def test_ctrl_c_ends_a_comparison_without_a_result(omniga, cohort, monkeypatch):
    monkeypatch.setattr("omniga_weka.cli.compare.progress_bar", ctrl_c_at_step_5)
    line = "compare cohort.csv --population 4 --generations 200 --time-limit 60 --jobs 1"
    result = omniga(line, fails=True)
    assert result.exit_code == 130 and "interval" not in result.stdout


def test_the_demo_through_python_m():
    command = [sys.executable, "-m", "omniga_weka", "demo", "--method", "weka", "--json"]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (result["rows"], result["positive"]) == (190, "malignant")
    assert result["metrics"]["accuracy"] > 0.88


def test_compare_finds_chance_in_shuffled_labels(omniga):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, 4))).add_prefix("x")
    frame.assign(label=rng.permutation(frame["x0"] > 0)).to_csv("shuffled.csv", index=False)
    printed = omniga("compare shuffled.csv --folds 3 --population 4 --generations 1").stdout
    aucs = [float(x) for x in re.search(r"(?m)^AUC(.*)", printed)[1].split()]
    assert "No better than chance (AUC not clearly above 0.5): omniga, Multi" in printed
    assert len(aucs) == 6 and all(0.35 < auc < 0.65 for auc in aucs)
