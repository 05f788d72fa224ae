import json
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from omniga_weka import (
    NLDTClassifier,
    TunedWekaClassifier,
    WekaClassifier,
    load,
    read_data,
    write_table,
)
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
    root = blend.model_.blend.members[0].tree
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


def holds_as_the_readme_says(cells, test):
    if test.get("among"):
        return cells.isin(test["among"])
    if test.get("equals") is not None:
        return cells == test["equals"]
    return cells <= test["up_to"] if test.get("above") is None else cells > test["above"]


def term_as_the_readme_says(term, table, categories):
    if term["type"] == "clause":
        held = True
        for test in term["conditions"]:
            among = [categories[test["column"]][at] for at in test["categories"] or ()]
            held &= holds_as_the_readme_says(table.iloc[:, test["column"]], test | {"among": among})
        return held.astype(float)
    a, b = (table.iloc[:, at] for at in term["columns"])
    if term["type"] == "sum":
        return a + term["factor"] * b
    return (a - term["centres"][0]) * (b - term["centres"][1]) ** float(term["exponent"])


def inputs_as_the_readme_says(node, frame):
    inputs, scaling = (json.loads((node / f"{n}.json").read_text()) for n in ("inputs", "scaling"))
    names, categories = zip(*inputs["table"], strict=True)
    table, source = frame[list(names)], inputs["source"]
    terms = [term_as_the_readme_says(term, table, categories) for term in source["terms"]]
    own = pd.concat([table.iloc[:, source["columns"]], *terms], axis=1)
    own.columns = [column["name"] for column in scaling["columns"]]
    scaled = scaled_as_the_readme_says(own.reset_index(drop=True), scaling)
    attributes = [scaled.iloc[:, inputs["nominal"]]]
    for part in inputs["parts"]:
        numbers = []
        for kind, at, low, high in zip(*part["coding"].values(), strict=True):
            cells = scaled.iloc[:, at]
            marks = cells.cat.codes == low if kind == 1 else cells.isna()
            numbers.append(marks if kind else cells.fillna(0).clip(low, high))
        x = np.column_stack(numbers).astype(float)
        for layer in part["layers"]:
            s = x @ layer["weights"] + layer["offsets"]
            u = s - s.round()
            x = {"axis": s, "hinge": s.clip(0), "wave": u * (0.5 - abs(u))}[layer["bend"]]
        attributes.append(pd.DataFrame(x))
    return pd.concat(attributes, axis=1, ignore_index=True).add_prefix("a").set_axis(frame.index)


def tree_as_the_readme_says(node, frame, target, positive, parent_score=None):
    routing, seen = json.loads((node / "routing.json").read_text()), frame
    if routing["parent_threshold"] is not None:
        seen = frame.assign(parent_score=parent_score, parent_threshold=routing["parent_threshold"])
    if (node / "inputs.json").exists():
        seen = inputs_as_the_readme_says(node, seen)
    p = scores_of(node / "node.model", seen.join(target))[positive].set_axis(frame.index)
    score = p.where(p >= 0.5, p - 1)
    first = (score > routing["threshold"]) | ((p >= 0.5) & (score == routing["threshold"]))
    if routing["cut"]:
        tests = filter(None, [routing["cut"], routing.get("and")])
        first = np.all([holds_as_the_readme_says(frame[t["column"]], t) for t in tests], axis=0)
    for suffix, side in (("-1", first), ("-2", ~first)):
        if (child := node.with_name(node.name + suffix)).exists() and side.any():
            p[side] = tree_as_the_readme_says(child, frame[side], target, positive, score[side])
    return p


@pytest.mark.parametrize("shape", ["columns", "rotated", "pieces", "hinges", "waves"])
def test_the_readme_leads_from_the_files_to_the_models_probabilities(command, blend, rows, shape):
    X, y = rows
    model = clone(blend)
    inputs = {"shape": [shape], "constructed": [4], "axes": [1]}
    model.settings["cv"]["learners"]["Plain"]["inputs"] = inputs
    model.fit(X, y).save("model")
    command("export model out")
    assert not list(Path("out").rglob("train*"))
    ensemble = json.loads(Path("out/ensemble.json").read_text())
    at = ensemble["labels"].index(ensemble["positive"])

    def calibrated(p, floor, slope, shifts):
        odds = np.exp(shifts[at] - shifts[1 - at]) * ((p + floor) / (1 - p + floor)) ** slope
        return odds / (1 + odds)

    total, target = 0, y.astype("category")
    members = zip(ensemble["weights"], ensemble["tree_calibrations"], strict=True)
    for number, (weight, calibration) in enumerate(members, 1):
        root = Path(f"out/fold-1/tree-{number}/node")
        p = tree_as_the_readme_says(root, X, target, ensemble["positive"])
        total += weight * calibrated(p, **calibration)
    expected = model.predict_proba(X)[:, list(model.classes_).index(ensemble["positive"])]
    np.testing.assert_allclose(calibrated(total, **ensemble["calibration"]), expected, atol=1e-4)


def test_the_readme_serves_a_blend_of_format_1(command):
    home = Path(__file__).parents[1] / "model_files/format_1"
    model, X = load(home / "omniga_cv.omniga"), pd.read_csv(home / "rows.csv")
    command(f"export '{home / 'omniga_cv.omniga'}' out")
    shares = pd.DataFrame()
    for folder in Path("out").glob("class-*"):
        ensemble = json.loads((folder / "ensemble.json").read_text())
        label, answers, weights = ensemble["positive"], [], []
        target = pd.Series(pd.Categorical([None] * len(X), [f"not {label}", label]), name="class")
        for fold in folder.glob("fold-*"):
            frame = scaled_as_the_readme_says(X, json.loads((fold / "scaling.json").read_text()))
            for number, weight in enumerate(ensemble["weights"], 1):
                root = fold / f"tree-{number}/node"
                answers.append(tree_as_the_readme_says(root, frame, target, label))
                weights.append(weight)
        m = np.average(answers, axis=0, weights=weights)
        floor, slope, shift = (ensemble["calibration"][key] for key in ("floor", "slope", "shift"))
        odds = 2 ** (shift / 8) * ((m + floor) / (1 - m + floor)) ** (slope / 8)
        shares[label] = odds / (1 + odds)
    shares = shares.div(shares.sum(axis=1), axis=0)[model.classes_]
    np.testing.assert_allclose(shares, model.predict_proba(X), rtol=1e-9)


def test_groups_and_several_classes(export, three_classes, visits):
    folder = export(three_classes, visits)
    nodes = len(three_classes.model_.all_nodes())
    assert len(list(folder.glob("fold-1/tree-*/node/train.arff"))) == nodes > 0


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


def test_a_chosen_threshold_is_exported(rows, command):
    WekaClassifier(threshold=0.2).fit(*rows).save("model")
    command("export model nodes")
    assert json.loads(Path("nodes/threshold.json").read_text(encoding="utf-8"))["from"] == 0.2
