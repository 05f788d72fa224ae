import json
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from omniga_weka import NLDTClassifier, TunedWekaClassifier, WekaClassifier, read_data, write_table
from omniga_weka.core.coding.features import encode, infer_column
from omniga_weka.core.table import Schema
from omniga_weka.engine.nodes import StoredNodes
from omniga_weka.engine.pool import call
from omniga_weka.weka.jvm import PORTABLE_MATHS, weka_jar


@pytest.fixture
def export(command, rows):
    def run(model, frame=None, folder="out"):
        model.save("model")
        (rows[0].join(rows[1]) if frame is None else frame).to_csv("train.csv", index=False)
        command(f"export model '{folder}' --data train.csv")
        return Path(folder)

    return run


def scores_of(model_file, frame):
    """Exact scores from an exported file, of a frame whose last column is the class."""
    *columns, target = (infer_column(name, frame[name]) for name in frame)
    schema = Schema(tuple(columns), target.name, target.categories, 0)
    nodes = StoredNodes({"node": model_file.read_bytes()})
    values = encode(frame.iloc[:, :-1], columns)
    scores = call(StoredNodes.score, nodes.share(), "node", schema, values)
    return pd.DataFrame(scores, columns=target.categories)


def shell(*words):
    done = subprocess.run(["sh", *words], capture_output=True, encoding="utf-8", check=True)
    assert not done.stderr
    return done.stdout


def check_in_plain_weka(node):
    ours = np.loadtxt(node / "train-scores.csv", delimiter=",", skiprows=1, encoding="utf-8")
    printed = re.findall(r"(?m)^ +\d+ .* (\S+,\S+) *$", shell(node / "run.sh", node / "train.arff"))
    theirs = [[float(cell) for cell in line.replace("*", "").split(",")] for line in printed]
    np.testing.assert_allclose(theirs, ours, atol=0.00051, rtol=0)
    shell(node / "retrain.sh")
    again = scores_of(node / "retrained.model", read_data(node / "train.arff").frame)
    np.testing.assert_array_equal(again, ours)
    return ours


def test_plain_weka_runs_and_retrains_a_sampled_smoted_root_and_its_child(export, blend, names):
    folder = export(blend, folder="a: $(touch hit) b")
    root = blend.model_.ensembles[0].members[0].trees[0]
    assert root.row_limit and root.smote_percent and root.children[0].parent_threshold is not None
    assert root.row_limit < len(check_in_plain_weka(folder / "fold-1/tree-1/node"))
    assert len(check_in_plain_weka(folder / "fold-1/tree-1/node-1")) == root.children[0].rows
    assert not list(Path().rglob("hit"))
    assert (folder / weka_jar().name).read_bytes() == weka_jar().read_bytes()
    for script in folder.rglob("*.sh"):
        assert " ".join(PORTABLE_MATHS) in script.read_text()
        assert not any(name in script.read_text() for name in names)


def test_weka_refuses_raw_rows_for_a_node_that_takes_prepared_ones(export, rows):
    X, y = rows[0].select_dtypes("number"), rows[1]
    folder = export(TunedWekaClassifier("Logistic", n_jobs=1).fit(X, y), X.join(y))
    labels = read_data(folder / "node/train.arff").frame.iloc[:, -1].cat.categories
    write_table(X.join(y.astype(pd.CategoricalDtype(labels))), "raw.arff")
    done = subprocess.run(["sh", folder / "node/run.sh", "raw.arff"], capture_output=True)
    assert b"not compatible" in done.stderr and not done.stdout


def test_the_windows_scripts_hold_the_same_commands_and_no_option(command, rows):
    """The text is an attribute's name to Weka, and would be commands to a shell."""
    text = 'a "b" %PATH% & $(touch hit) #c'
    adding = (
        'weka.filters.unsupervised.attribute.Add -C first -N "' + text.replace('"', r"\"") + '"'
    )
    model = WekaClassifier("weka.classifiers.meta.FilteredClassifier", ["-F", adding])
    model.fit(*rows).save("model")
    rows[0].join(rows[1]).to_csv("train.csv", index=False)
    command("export model out --data train.csv")
    shell("out/node/retrain.sh")
    assert text.encode() in Path("out/node/retrained.model").read_bytes()
    for name in ("run", "retrain"):
        windows = Path(f"out/node/{name}.cmd").read_bytes().decode("ascii")
        unix = Path(f"out/node/{name}.sh").read_text().replace("\\\n", "")
        (ours,) = (line for line in windows.split("\r\n") if line.startswith("java "))
        assert shlex.split(ours.replace("%rows%", "$rows")) == shlex.split(unix.splitlines()[-1])
        assert "PATH% " not in windows and "touch" not in unix


def test_plain_weka_retrains_the_forest_over_the_trees(export, stacked):
    check_in_plain_weka(export(stacked) / "fold-1/forest")


@pytest.mark.parametrize("learner", ["trees.RandomForest -I 3", "bayes.NaiveBayesUpdateable"])
def test_a_weighted_weka_classifier_gives_its_own_predictions(command, learner):
    rng = np.random.default_rng(0)
    lines = [
        f"{x!r},{'ab'[x + rng.normal() > 0]},{{{rng.random()}}}"
        for x in rng.normal(size=40).tolist()
    ]
    head = "@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n"
    Path("train.arff").write_text(head + "\n".join(lines))
    data = read_data("train.arff")
    name, *options = learner.split()
    model = WekaClassifier(f"weka.classifiers.{name}", options)
    model.fit(data.frame[["x"]], data.frame.c, data.weights).save("model")
    command("export model out --data train.arff")
    scores = check_in_plain_weka(Path("out/node"))
    np.testing.assert_array_equal(scores, model.predict_proba(data.frame[["x"]]))
    assert shell("out/node/run.sh", "train.arff") == shell("out/node/run.sh", "out/node/train.arff")


def scaled_as_the_readme_says(X, scaling):
    frame = {}
    for column in scaling["columns"]:
        x = X[column["name"]]
        if "categories" in column:
            known = x.where(x.isin(column["categories"]), column["other"])
            frame[column["name"]] = pd.Categorical(known, column["categories"])
        else:
            z = (x - column["centre"]) / column["spread"]
            far = np.sign(z) * 3 * (4 * np.sqrt(np.sqrt(z.abs() / 3)) - 3)
            frame[column["name"]] = z.mask(scaling["robust"] & (z.abs() > 3), far)
    return pd.DataFrame(frame)


def tree_as_the_readme_says(node, frame, target, positive, parent_score=None):
    routing, seen = json.loads((node / "routing.json").read_text()), frame
    if routing["parent_threshold"] is not None:
        seen = frame.assign(parent_score=parent_score, parent_threshold=routing["parent_threshold"])
    p = scores_of(node / "node.model", seen.join(target))[positive].set_axis(frame.index)
    score = p.where(p >= 0.5, p - 1)
    first = (score > routing["threshold"]) | ((p >= 0.5) & (score == routing["threshold"]))
    if cut := routing["cut"]:
        cells = frame[cut["column"]]
        first = cells <= cut["up_to"] if "up_to" in cut else cells == cut["equals"]
    for suffix, side in (("-1", first), ("-2", ~first)):
        if (child := node.with_name(node.name + suffix)).exists() and side.any():
            p[side] = tree_as_the_readme_says(child, frame[side], target, positive, score[side])
    return p


def test_the_readme_leads_from_the_files_to_the_models_probabilities(command, blend, rows):
    blend.save("model")
    command("export model out")
    assert not list(Path("out").rglob("train*"))
    X, y = rows
    ensemble = json.loads(Path("out/ensemble.json").read_text())
    answers, weights = [], []
    for fold in Path("out").glob("fold-*"):
        frame = scaled_as_the_readme_says(X, json.loads((fold / "scaling.json").read_text()))
        for number, weight in enumerate(ensemble["weights"], 1):
            root = fold / f"tree-{number}/node"
            target = y.astype("category")
            answers.append(tree_as_the_readme_says(root, frame, target, ensemble["positive"]))
            weights.append(weight)
    m = np.average(answers, axis=0, weights=weights)
    floor, slope, shift = (ensemble["calibration"][key] for key in ("floor", "slope", "shift"))
    odds = 2 ** (shift / 8) * ((m + floor) / (1 - m + floor)) ** (slope / 8)
    expected = blend.predict_proba(X)[:, list(blend.classes_).index(ensemble["positive"])]
    np.testing.assert_allclose(odds / (1 + odds), expected, rtol=1e-9)


def test_groups_and_several_classes(export, three_classes, visits):
    folder = export(three_classes, visits)
    nodes = sum(len(ensemble.nodes()) for ensemble in three_classes.model_.ensembles)
    assert len(list(folder.glob("class-[123]/fold-[12]/tree-*/node/train.arff"))) == nodes


def test_a_tuned_learner_is_trained_without_its_validation_rows(export, rows):
    folder = export(TunedWekaClassifier("J48", n_jobs=1).fit(*rows))
    assert len(read_data(folder / "node/train.arff").frame) == 340


def labels_swapped(frame):
    one, other = frame.groupby(frame.columns[-1]).head(1).index
    frame.iloc[[one, other], -1] = frame.iloc[[other, one], -1].to_numpy()
    return frame


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: frame[1:], "399 rows"),
        (lambda frame: frame[::-1], "order"),
        (labels_swapped, "comes out differently"),
    ],
)
def test_other_data_is_refused_and_nothing_is_left(command, rows, change, cause):
    WekaClassifier("weka.classifiers.functions.Logistic").fit(*rows).save("model")
    change(rows[0].join(rows[1])).to_csv("other.csv", index=False)
    message = command("export model out --data other.csv", status=1)
    assert "not the model's training data" in message and cause in message
    assert sorted(path.name for path in Path().iterdir()) == ["model", "other.csv"]


def test_nothing_is_overwritten(command, stacked):
    stacked.save("model")
    Path("out").mkdir()
    command("export model out")
    Path("out/README.txt").write_text("mine")
    for taken in ("out", "model"):
        assert "not an empty folder" in command(f"export model {taken}", status=1)
    assert Path("out/README.txt").read_text() == "mine"


def test_a_model_without_weka_nodes_is_refused(command, rows):
    NLDTClassifier(generations=1, max_depth=1).fit(*rows).save("model")
    assert "no Weka nodes" in command("export model out", status=1)
    assert not Path("out").exists()


def test_a_tuned_threshold_is_exported(rows, names, command):
    model = TunedWekaClassifier("Logistic", tune_threshold=True).fit(*rows)
    model.save("model")
    command("export model nodes")
    exported = json.loads(Path("nodes/threshold.json").read_text(encoding="utf-8"))
    assert exported == {"positive": names[1], "from": model.model_.threshold}
