import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split

from omniga_weka import OmniGAClassifier, read_table
from omniga_weka.cli.options import Roles
from reproduce.table2 import experiment, variations
from reproduce.table2.__main__ import main
from reproduce.table2.datasets import PLAIN_READING, load_own
from reproduce.table2.experiment import Setup, Trial, best_baselines, error_reduction_pct
from reproduce.table2.paper import ENTRIES, MODELS
from reproduce.table2.reductions import mean_reduction, reaching, standard_error
from reproduce.table2.results import RECORDED, read_recorded
from reproduce.table2.variations import VARIATIONS

TINY = """
[paper]
population = 4
generations = 1
depth = 2
crossover = [0.8]
mutation = [0.05]
addons = ["dl"]
forest_sizes = [5]
learners.MultilayerPerceptron.parameters = { rate = [0.3], hidden = [2], epochs = [5] }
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
    reached = f"{sum(table.reduction_pct[:2] >= 11.71)} of 2"
    for text in (markdown, first.stdout):
        assert cells(text, "Single splits", "LT+")["Reach the paper's"] == reached
    assert (out / "figure2.png").read_bytes().startswith(b"\x89PNG")


def test_a_row_follows_from_the_documented_method(folder, first):
    features, labels = read_table(folder / "lt.csv")
    parts = train_test_split(range(120), test_size=1 / 3, stratify=labels == "=ill", random_state=1)
    train, test = map(sorted, parts)
    model = OmniGAClassifier(
        protocol="paper", settings=folder / "tiny.toml", random_state=1, n_jobs=1
    )
    model.fit(features.iloc[train], labels[train], drop=["id"])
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
def extras(folder, first):
    """LT again, whose nodes are cached, and as if every diagnostic applied to it."""
    out = folder / "extras"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(variations, "KEPT_FEATURES", 1)
        patch.setattr(variations, "_LARGER_CLASS_SETS", ["lt"])
        result = table2(folder, "--datasets", "lt", "--splits", 2, "--also", "all", "--out", out)
    assert result.exit_code == 0
    rows = pd.read_csv(out / "extras.csv").set_index(["dataset", "variation", "model", "split"])
    return result.stdout, rows.sort_index(), pd.read_csv(out / "table2.csv")


def cells(text, title, *start):
    section = text.split(title)[1].split("## ")[0]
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


def test_each_diagnostic_changes_what_it_says(folder, extras):
    text, rows, _ = extras
    lt, trial = rows.loc["LT"], trial_of(folder, folder / "lt.csv")
    assert [*VARIATIONS["ranked-first"](trial), *VARIATIONS["larger-class"](trial)] == []
    assert "tenfold" not in lt.index
    # The forest is the same, so its classes only swap their roles.
    ours, larger = lt.loc["finalists", "RF"], lt.loc["larger-class", "RF"]
    assert larger["sensitivity"].tolist() == ours["specificity"].tolist()
    assert not lt.loc["tuned-threshold", "MLR"].f1.equals(lt.loc["finalists", "MLR"].f1)
    assert not lt.loc["ranked-first"]["f1"].equals(lt.loc["finalists"]["f1"])
    by_test = lt.loc["finalists"].loc[["none", "dl"], "f1"].groupby("split").max().mean()
    shown = cells(text, "Diagnostics", "LT+", "Chosen by test score")
    assert shown["OmniGA's F1"] == f"{100 * by_test:.1f}"
    refitted = f"{100 * lt.loc['refit'].f1.mean():.1f}"
    assert cells(text, "A final refit", "LT+", "refit")["OmniGA's F1"] == refitted


def test_an_ensemble_wins_the_ties_and_nothing_else(extras):
    _, rows, table = extras
    changed = 0
    for row in table.itertuples():
        scores = rows.loc[row.dataset, "finalists"].validation_f1.xs(row.split, level="split")
        chosen = rows.loc[row.dataset, "ties", "OmniGA", row.split]
        assert chosen.validation_f1 == scores["OmniGA"]
        assert (chosen.scheme == "tree") == (scores["tree"] > scores[["vote", "forest"]].max())
        changed += chosen.scheme != row.scheme
    assert changed


def test_the_other_tables_follow_from_their_rows(folder, extras):
    text, rows, table = extras
    lt, own = rows.loc["LT"], table[table["dataset"] == "LT"]
    assert lt.loc["folds", "OmniGA"].index.tolist() == [0, 1, 2]
    assert cells(text, "3-fold", "LT+")["RF"] == f"{100 * lt.loc['folds', 'RF'].f1.mean():.1f}"
    precision = cells(text, "Other", "LT+", "MLR")["Precision"]
    assert precision == f"{100 * own.mlr_precision.mean():.1f}"
    assert lt.loc["times", "OmniGA"].f1.tolist() == own.omniga_f1[:1].tolist()
    cv = lt.loc["cv", "OmniGA"].f1.to_numpy()
    reductions = 100 * (cv - own.baseline_f1) / (1 - own.baseline_f1)
    shown = cells(text, "The paper's protocol", "LT+", "cv")
    assert shown["By split"] == ", ".join(f"{each:.1f}" for each in reductions)
    assert shown["Splits that reach the paper's"] == f"{sum(reductions >= 11.71)} of 2"
    assert text.endswith((folder / "extras/extras.md").read_text().split("\n\n", 2)[2])


def trial_of(folder, file, progress=lambda *_: None, **roles):
    dataset = load_own(file, file.name, PLAIN_READING, Roles(**roles))
    return Trial.on_split(
        dataset, 0, Setup(folder / "tiny.toml", folder / "cache/nodes", True, 1), progress
    )


def test_a_refit_gives_the_same_winners_every_training_row(folder):
    trial = trial_of(folder, folder / "lt.csv")
    usual, refitted = (
        trial.omniga(settings=trial.setup.changed(refit=refit), keep_finalists=True).finalists_
        for refit in (False, True)
    )
    for scheme in ("tree", "vote", "forest"):
        assert usual[scheme].search_ == refitted[scheme].search_
        for model, rows in ((usual[scheme], 68), (refitted[scheme], 80)):
            (answer,) = model.model_.ensembles
            roots = [member.trees[0] for member in answer.members] + [answer.forest]
            assert {root.rows for root in roots if root} == {rows}
        assert trial.scores(refitted[scheme])["accuracy"] > 0.5


def test_the_tenfold_search_tries_ten_times_the_trees(folder):
    totals = []
    trial = trial_of(folder, folder / "lt.csv", lambda *step: totals.append(step[2]))
    trial.omniga()
    usual = totals[-1]
    assert len(list(VARIATIONS["tenfold"](trial))) == 1
    assert totals[-1] == 10 * usual


def test_a_stopped_variation_keeps_its_finished_splits(folder, first, tmp_path, monkeypatch):
    def stops_on_the_second(trial):
        if trial.seed:
            raise KeyboardInterrupt
        return VARIATIONS["ties"](trial)

    monkeypatch.setitem(VARIATIONS, "tenfold", stops_on_the_second)
    options = ["--splits", 2, "--also", "tenfold", "--out", tmp_path]
    assert table2(folder, "--datasets", "lt", *options).exit_code == 130
    assert pd.read_csv(tmp_path / "extras.csv").split.tolist() == [0]


@pytest.fixture
def visits(tmp_path):
    """Three rows a patient, one without a label, and a name that would be markup anywhere."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"patient_id": np.arange(90) // 3, "ward": [*"abcdef"] * 15})
    frame.insert(1, "outcome", np.where(frame.patient_id % 3, "well", "ill"))
    frame["dose"] = random.normal(size=90) + (frame.outcome == "ill")
    frame.loc[0, "outcome"] = frame.loc[1, "ward"] = None
    frame.to_csv(file := tmp_path / "=My [b], $^$_x.csv", index=False)
    return file


def test_a_file_of_one_s_own_has_no_id_and_no_paper_s_figure(folder, visits, tmp_path):
    options = ["--datasets", visits, "--target", "outcome", "--positive", "well"]
    result = table2(folder, *options, "--out", tmp_path)
    assert result.exit_code == 0
    assert "patient_id: an ID that repeats" in result.stdout
    assert f"\n{visits.name}\n" in result.stdout
    (row,) = pd.read_csv(tmp_path / "table2.csv").itertuples()
    assert (row.dataset, row.positive, row.features) == (f"'{visits.name}", "well", 2)
    assert row.train_rows + row.test_rows == 89 and np.isnan(row.paper_reduction_pct)
    markdown = (tmp_path / "table2.md").read_text()
    assert cells(markdown, "# Table 2", r"Your file (=My \[b\], $^$\_x.csv)")["Paper"] == ""
    assert table2(folder, *options, "--check", tmp_path / "table2.csv").exit_code == 0


def test_no_patient_is_on_both_sides_of_a_split(folder, visits):
    patients = pd.read_csv(visits).dropna(subset="outcome").patient_id.to_numpy()
    for roles, apart in (({}, True), ({"group": "patient_id"}, True), ({"no_group": True}, False)):
        trial = trial_of(folder, visits, target="outcome", **roles)
        assert set(patients[trial.train]).isdisjoint(patients[trial.test]) == apart
        assert 27 <= len(trial.test) <= 33


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "ward"], "compares two classes"),
        (["--target", "age"], "no column 'age'"),
        (["--target", "outcome", "--positive", "sick"], "'sick' is not among"),
        (["--target", "outcome", "--datasets", "pid,absent.csv"], "Cannot read absent.csv"),
    ],
)
def test_a_bad_file_stops_the_run_before_any_training(folder, visits, options, message):
    result = table2(folder, "--datasets", visits, *options)
    assert result.exit_code == 1
    assert message in result.stderr and "Test F1" not in result.stdout


def test_the_paper_s_sets_take_no_other_class(folder):
    result = table2(folder, "--datasets", "pid", "--positive", "tested_negative")
    assert result.exit_code == 2 and "need a file of yours" in result.stderr


def test_the_standard_error_agrees_with_resampling_the_splits():
    random = np.random.default_rng(0)
    f1 = pd.DataFrame(random.normal([0.7, 0.4, 0.4, 0.4, 0.6], 0.05, (30, 5)), columns=MODELS)
    means = f1.to_numpy()[random.integers(30, size=(5000, 30))].mean(axis=1)
    resampled = 100 * (means[:, 4] - means[:, 0]) / (1 - means[:, 0])
    assert mean_reduction(f1) == pytest.approx(resampled.mean(), rel=0.02)
    assert standard_error(f1) == pytest.approx(resampled.std(), rel=0.05)


def test_a_single_split_is_judged_against_its_own_best_baseline():
    rows = [[0.5, 0, 0, 0, 0.6], [0.5, 0.55, 0, 0, 0.6], [1, 0, 0, 0, 1]]
    assert reaching(pd.DataFrame(rows, columns=MODELS), ENTRIES["hs"]) == "1 of 3"


def test_the_many_splits_begin_with_the_recorded_ones():
    recorded = read_recorded(RECORDED)
    many = read_recorded(RECORDED.with_name("splits.csv"))
    firsts = [key for key in many if key[1] < 5]
    assert firsts and all(many[key].items() <= recorded[key].items() for key in firsts)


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
