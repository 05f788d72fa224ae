import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split

from omniga_weka import OmniGAClassifier, read_table
from reproduce.table2 import experiment
from reproduce.table2.__main__ import main
from reproduce.table2.experiment import best_baselines, error_reduction_pct
from reproduce.table2.paper import ENTRIES

TINY = """
[paper]
population = 4
generations = 1
crossover = [0.8]
mutation = [0.05]
addons = ["dl"]
forest_sizes = [5]
learners.MultilayerPerceptron.parameters = { rate = [0.3], hidden = [2], epochs = [20] }
learners.RandomForest.parameters = { trees = [5], features = [0] }
learners.Logistic.parameters = { ridge = [0.01, 100] }
learners.J48.parameters = { confidence = [0.25], leaf = [2] }

[cv]
folds = 2
population = 2
generations = 0
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Supplies a small table as LT and, to have a large set, as TIS."""
    folder = tmp_path_factory.mktemp("table2")
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"id": range(120), "a": random.normal(size=120), "b": random.random(120)})
    frame["class"] = np.where(frame.a + random.normal(size=120) > 0.5, "=ill", "well")
    frame.to_csv(folder / "lt.csv", index=False)
    frame.to_csv(folder / "tis.csv", index=False)
    (folder / "tiny.toml").write_text(TINY)
    return folder


def table2(folder, *arguments):
    fixed = ["--offline", "--data-dir", folder, "--cache", folder / "cache", "--jobs", 1]
    search = [] if "--quick" in arguments else ["--settings", folder / "tiny.toml"]
    arguments = [str(each) for each in (*fixed, *search, *arguments)]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture(scope="module")
def first(folder):
    return table2(folder, "--datasets", "tis,tfc,LT,hs", "--splits", 2, "--out", folder / "out")


def test_rows_appear_for_every_set_and_the_large_one_last(first):
    assert first.exit_code == 0
    starts = [
        line.split()[:3]
        for line in first.stdout.splitlines()
        if line[:3].strip(" +") in ("LT", "HS", "TFC", "TIS")
    ]
    assert [words[0] for words in starts] == ["LT+", "HS", "TFC", "TIS+"]
    assert starts[1][1:] == starts[2][1:] == ["not", "available:"]
    assert "TIS has 24,832 rows: expect roughly" in first.stderr


def test_out_holds_the_table_the_figure_and_the_seeds(folder, first):
    out = folder / "out"
    table = pd.read_csv(out / "table2.csv")
    assert table[["dataset", "split"]].to_numpy().tolist() == [
        ["LT", 0],
        ["LT", 1],
        ["TIS", 0],
        ["TIS", 1],
    ]
    baselines = table[["ann_f1", "rf_f1", "mlr_f1", "c45_f1"]]
    assert (table.baseline_f1 == baselines.max(axis=1)).all()
    errors = 1 - table.baseline_f1, 1 - table.omniga_f1
    assert table.reduction_pct.tolist() == pytest.approx(100 * (errors[0] - errors[1]) / errors[0])
    assert table.paper_reduction_pct.tolist() == [11.71, 11.71, 2.25, 2.25]
    run = json.loads((out / "run.json").read_text())
    assert (run["seeds"], run["versions"]["weka"]) == ([0, 1], "3.6.12")
    markdown = (out / "table2.md").read_text()
    assert f" {100 * table.omniga_f1[:2].mean():.1f} |" in markdown
    assert "TFC is not available" in markdown
    assert (out / "figure2.png").read_bytes().startswith(b"\x89PNG")


def test_a_row_follows_from_the_documented_method(folder, first):
    features, labels = read_table(folder / "lt.csv")
    parts = train_test_split(range(120), test_size=1 / 3, stratify=labels == "=ill", random_state=1)
    train, test = map(sorted, parts)
    model = OmniGAClassifier(protocol="paper", settings=folder / "tiny.toml", random_state=1)
    model.fit(features.iloc[train], labels[train], keep=["id"])
    predicted = model.predict(features.iloc[test])
    (tp, fn), (fp, tn) = confusion_matrix(labels[test], predicted, labels=["=ill", "well"])
    row = pd.read_csv(folder / "out/table2.csv").iloc[1].filter(regex="^omniga_(?!valid)")
    assert row.to_dict() == pytest.approx(
        {
            "omniga_f1": 2 * tp / (2 * tp + fp + fn),
            "omniga_accuracy": (tp + tn) / 40,
            "omniga_sensitivity": tp / (tp + fn),
            "omniga_specificity": tn / (tn + fp),
            "omniga_precision": tp / (tp + fp),
        }
    )


def test_the_test_rows_labels_change_no_choice_of_training(folder, first, tmp_path, monkeypatch):
    frame = pd.read_csv(folder / "lt.csv")
    parts = train_test_split(
        np.arange(120), test_size=1 / 3, stratify=frame["class"] == "=ill", random_state=0
    )
    # The split is stratified by the labels, so it is held as it was.
    monkeypatch.setattr(experiment, "train_test_split", lambda *_, **__: parts)
    frame.loc[parts[1], "class"] = np.random.default_rng(0).permutation(frame["class"][parts[1]])
    frame.to_csv(tmp_path / "lt.csv", index=False)
    table2(folder, "--datasets", "lt", "--data-dir", tmp_path, "--out", tmp_path, "--no-reuse")

    before, after = (pd.read_csv(out / "table2.csv").iloc[0] for out in (folder / "out", tmp_path))
    choices = before.filter(regex="options|validation|addons|scheme|crossover|mutation").index
    assert len(choices) == 13
    assert after[choices].to_dict() == before[choices].to_dict()
    assert after["omniga_f1"] != before["omniga_f1"]


@pytest.fixture(scope="module")
def extras(folder, tmp_path_factory):
    """GC, and a wide table as ET, which is kept out of `folder`: other tests expect no ET there."""
    data = tmp_path_factory.mktemp("wide")
    random = np.random.default_rng(0)
    wide = pd.DataFrame(random.normal(size=(60, 600)).round(2)).add_prefix("x")
    wide.assign(y=np.arange(60) % 3 == 0).to_csv(data / "et.csv", index=False)
    out = folder / "extras"
    options = ["--data-dir", data, "--splits", 2, "--also", "all", "--out", out]
    result = table2(folder, "--datasets", "et,gc", *options)
    assert result.exit_code == 0
    rows = pd.read_csv(out / "extras.csv").set_index(["dataset", "variation", "model", "split"])
    return result.stdout, rows.sort_index(), pd.read_csv(out / "table2.csv")


def cells(text, title, *start):
    section = text.split(f"## {title}")[1].split("## ")[0]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in section.splitlines()]
    headings, *rows = filter(None, rows)
    (row,) = (row for row in rows if tuple(row[: len(start)]) == start)
    return dict(zip(headings, row, strict=True))


def test_the_finalists_hold_table_2_s_own_model(extras):
    _, rows, table = extras
    for row in table.itertuples():
        f1 = rows.loc[row.dataset, "finalists"]["f1"].xs(row.split, level="split")
        assert f1["OmniGA"] == f1[row.addons] == f1[row.scheme] == row.omniga_f1
        assert f1["RF"] == row.rf_f1


def test_each_diagnostic_changes_what_it_says(extras):
    text, rows, _ = extras
    assert "ranked-first" not in rows.loc["GC"].index and "larger-class" not in rows.loc["ET"].index
    gc = rows.loc["GC"]
    # The forest is the same, so its classes only swap their roles.
    ours, larger = gc.loc["finalists", "RF"], gc.loc["larger-class", "RF"]
    assert larger["sensitivity"].tolist() == ours["specificity"].tolist()
    assert (
        gc.loc["tuned-threshold", "MLR"].sensitivity > gc.loc["finalists", "MLR"].sensitivity
    ).all()
    assert not rows.loc["ET", "ranked-first"]["f1"].equals(rows.loc["ET", "finalists"]["f1"])
    by_test = gc.loc["finalists"].loc[["none", "dl"], "f1"].groupby("split").max().mean()
    shown = cells(text, "Diagnostics", "GC", "Chosen by test score")
    assert shown["OmniGA's F1"] == f"{100 * by_test:.1f}"


def test_the_other_tables_follow_from_their_rows(folder, extras):
    text, rows, table = extras
    gc, own = rows.loc["GC"], table[table["dataset"] == "GC"]
    assert gc.loc["folds", "OmniGA"].index.tolist() == [0, 1, 2]
    assert cells(text, "3-fold", "GC")["RF"] == f"{100 * gc.loc['folds', 'RF'].f1.mean():.1f}"
    assert cells(text, "Other", "GC", "MLR")["Precision"] == f"{100 * own.mlr_precision.mean():.1f}"
    assert gc.loc["times", "OmniGA"].f1.tolist() == own.omniga_f1[:1].tolist()
    cv = gc.loc["cv", "OmniGA"].f1.to_numpy()
    reductions = 100 * (cv - own.baseline_f1) / (1 - own.baseline_f1)
    shown = cells(text, "The paper's protocol", "GC", "cv")
    assert shown["By split"] == ", ".join(f"{each:.1f}" for each in reductions)
    assert shown["Splits that reach the paper's"] == f"{sum(reductions >= 13.06)} of 2"
    assert text.endswith((folder / "extras/extras.md").read_text().split("\n\n", 2)[2])


def test_check_passes_without_reuse_on_two_workers(folder, first):
    result = table2(folder, "--no-reuse", "--jobs", 2, "--check", folder / "out/table2.csv")
    assert result.exit_code == 0
    assert "Checked LT: every digit" in result.stdout


def test_check_fails_on_a_last_digit(folder, first):
    table = pd.read_csv(folder / "out/table2.csv", dtype=str)
    table.loc[0, "rf_f1"] += "1"
    table.to_csv(folder / "changed.csv", index=False)
    result = table2(folder, "--check", folder / "changed.csv")
    assert result.exit_code == 1
    assert "LT, seed 0: rf_f1 is" in result.stderr


@pytest.mark.parametrize("arguments", [("--splits", 3), ("--quick",), ("--datasets", "pid")])
def test_check_needs_a_record_of_the_same_run(folder, first, arguments):
    result = table2(folder, *arguments, "--check", folder / "out/table2.csv")
    assert result.exit_code == 1
    assert "no recorded result" in result.stderr


def test_a_search_that_was_interrupted_gives_no_row(folder, monkeypatch):
    monkeypatch.setattr(OmniGAClassifier, "search_", {"stopped_at": [1]})
    result = table2(folder, "--datasets", "lt")
    assert result.exit_code == 130
    assert "LT+" not in result.stdout


def test_quick_says_so_and_skips_large_sets(folder, monkeypatch):
    for key in ("pid", "gc", "syn"):
        monkeypatch.delitem(ENTRIES, key)
    result = table2(folder, "--quick")
    assert "not the full search" in result.stdout
    assert "LT+" in result.stdout
    assert "TIS   skipped" in result.stdout


@pytest.mark.parametrize(
    ("datasets", "message"), [("iris", "'iris' is not one of"), ("et", "None of the chosen")]
)
def test_no_dataset_is_an_error(folder, datasets, message):
    result = table2(folder, "--datasets", datasets)
    assert result.exit_code != 0
    assert message in result.stderr


def test_ties_and_perfect_baselines():
    assert best_baselines({"ANN": 0.5, "RF": 1, "MLR": 1, "C4.5": 0, "OmniGA": 1}) == ["RF", "MLR"]
    assert error_reduction_pct(1, 0.9) is None
