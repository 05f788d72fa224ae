"""What NLDTClassifier promises its users."""

import doctest
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import load_iris

from omniga_weka import InputError, NLDTClassifier
from omniga_weka.core.records import from_plain, to_plain
from omniga_weka.methods.nldt import estimator as nldt
from omniga_weka.methods.nldt import growth
from omniga_weka.methods.nldt.model import NLDTModel
from reproduce.nldt.generators import curve_set, pareto_set

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

QUOTED = r"'[^']*'"


def clinic(rows, seed, spread=1.0):
    """Three classes that need a band, a ratio, a category and a missing value."""
    rng = np.random.default_rng(seed)
    dose, mass = 3 + spread * rng.uniform(-2, 2, (2, rows))
    ward = rng.choice(["east", "north", "west"], rows)
    unweighed = rng.random(rows) < 0.15
    state = np.where(np.abs(dose - mass) < 0.8, "stable", "ill")
    state = np.where((ward == "west") | unweighed, "moved", state)
    columns = {"dose (mg)": dose - 9, "body mass": np.where(unweighed, np.nan, mass), "ward": ward}
    return pd.DataFrame(columns), state


def passes(test, row):
    """A printed test of one column."""
    name = max((name for name in row if name in test), key=len)
    if pd.isna(row[name]):
        return test.endswith("missing")
    test = test.removesuffix(" or missing").replace(name, "cell")
    if isinstance(row[name], str):
        return test == f"cell = {row[name]}"
    return test != "cell is missing" and eval(test.replace(" = ", " == "), {"cell": row[name]})


def follow_printed_tree(text, row):
    """A prediction from the text alone."""
    _, tree, scaling = text.split("\n\n")
    tree = re.sub(r"if ((?:(?!z\[).)*):\n", lambda test: f"if {passes(test[1], row)}:\n", tree)
    if definitions := re.findall(r"(?m)^ +z.*", scaling):
        floor, ceiling = map(float, re.search(r"between (\S+) and (\S+),", scaling).groups())
    z = {}
    for line in definitions:
        name, formula = line.strip().split(" = ")
        formula, _, fill = formula.removesuffix(")").partition("  (missing counts as ")
        column = re.search(QUOTED, formula).group()
        cell = row[column[1:-1]]
        if pd.isna(cell):
            cell = float(fill) if fill else "missing"
        formula = formula.replace(column, "cell", 1).replace(" is ", " == ")
        z[name] = min(max(eval(formula, {"cell": cell, "missing": "missing"}), floor), ceiling)
    program = re.sub(r"z\[.*?\]", lambda name: repr(z[name.group()]), tree).replace("^", "**")
    scope = {}
    exec(re.sub(rf"predict ({QUOTED}).*", r"label = \1", program), scope)
    return scope["label"]


@pytest.fixture(scope="module")
def clinic_tree():
    return NLDTClassifier().fit(*clinic(400, seed=0))


@pytest.mark.parametrize("name", ["DS1", "DS2", "DS3", "DS4"])
def test_one_short_rule_separates_each_curve_set(name):
    tree = NLDTClassifier().fit(*curve_set(name, np.random.default_rng(1)))
    assert (tree.n_rules_, tree.n_exponents_) == (1, 2)
    assert tree.score(*curve_set(name, np.random.default_rng(2))) >= 0.99
    assert name != "DS4" or "abs(" in str(tree)


def test_categories_missing_values_and_three_classes_are_learnt(clinic_tree):
    assert clinic_tree.score(*clinic(400, seed=1)) > 0.95


@pytest.mark.parametrize("spread", [1, 10])
def test_the_printed_tree_gives_the_models_predictions(clinic_tree, spread):
    text = str(clinic_tree)
    for part in ("abs(", "z['dose (mg)']", "west", "is missing"):
        assert part in text
    X, _ = clinic(150, seed=2, spread=spread)
    X.loc[:20, "dose (mg)"] = np.nan
    X.loc[10:30, "ward"] = None
    printed = [follow_printed_tree(text, row) for row in X.to_dict("records")]
    assert printed == clinic_tree.predict(X).tolist()


def test_printed_power_laws_give_the_models_predictions():
    X, y = load_iris(return_X_y=True, as_frame=True)
    tree = NLDTClassifier(impurity=0, parsimony=0).fit(X, y)
    text = str(tree)
    assert "^-" in text
    X = X * np.random.default_rng(0).uniform(0.7, 1.3, X.shape)
    printed = [int(follow_printed_tree(text, row)) for row in X.to_dict("records")]
    assert printed == tree.predict(X).tolist()


def trial(rows, seed):
    rng = np.random.default_rng(seed)
    columns = {"pgr": rng.integers(0, 120, rows), "hormon": rng.integers(0, 2, rows)}
    return pd.DataFrame(columns, dtype=float).assign(site=rng.choice(["a", "b", "c"], rows))


@pytest.mark.filterwarnings("ignore::omniga_weka.DataWarning")
@pytest.mark.parametrize(
    ("truth", "printed"),
    [
        ("pgr <= 40", "if pgr <= 40.5:"),
        ("pgr <= 80", "if pgr > 80.5:"),
        ("hormon == 0", "if hormon = [01]:"),
        ("site == 'b'", "if site = b:"),
        ("pgr != pgr", "if pgr is missing:"),
        ("10 < pgr <= 45", "if 10.5 < pgr <= 45.5:"),
        ("not (pgr <= 30 or pgr > 90)", "if 30.5 < pgr <= 90.5 or missing:"),
    ],
)
def test_a_rule_on_one_column_is_in_the_users_terms_and_is_the_model(truth, printed):
    X = trial(1500, seed=0)
    X.loc[:99, "pgr"] = np.nan
    y = X.fillna({"pgr": 60}).eval(truth) if "!=" not in truth else X.eval(truth)
    tree = NLDTClassifier(generations=5, impurity=0).fit(X, y)
    text = str(tree)
    assert re.search(printed, text) and "z[" not in text
    assert tree.score(X, y) == 1

    cuts = np.array([10.5, 30.5, 40.5, 45.5, 80.5, 90.5])
    pgr = [*cuts, *np.nextafter(cuts, 999), -1e9, 1e9, np.nan]
    grid = [pgr, [0, 1, 0.3, 2, np.nan], ["a", "b", "unseen", None]]
    new = pd.MultiIndex.from_product(grid, names=X.columns).to_frame(index=False)
    followed = [follow_printed_tree(text, row) == "True" for row in new.to_dict("records")]
    assert followed == tree.predict(new).tolist()
    assert from_plain(json.loads(json.dumps(to_plain(tree.model_))), NLDTModel) == tree.model_


def test_restating_rules_moves_no_training_row(monkeypatch):
    X = trial(300, seed=1).assign(third=lambda X: X.hormon / 3)
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    y = (X.pgr % 40 > 20) ^ (X.third > 0)
    tree = NLDTClassifier(population=4, generations=1, parsimony=0, prune_tolerance=0)
    restated, probabilities = str(tree.fit(X, y)), tree.predict_proba(X)
    monkeypatch.setattr(growth, "with_plain_cuts", lambda root, features, _: (root, features))
    assert str(tree.fit(X, y)).count("z[") > restated.count("z[")
    assert np.array_equal(tree.predict_proba(X), probabilities)


def test_the_seed_decides_the_tree_and_workers_and_row_order_do_not():
    X, y = (part[::10] for part in pareto_set(1, 150, np.random.default_rng(0)))
    tree = NLDTClassifier(generations=3).fit(X, y).model_
    assert NLDTClassifier(generations=3, n_jobs=3).fit(X, y).model_ == tree
    assert NLDTClassifier(generations=3).fit(X[::-1], y[::-1]).model_ == tree
    assert NLDTClassifier(generations=3, random_state=1).fit(X, y).model_ != tree


def test_a_whole_weight_equals_repeated_rows():
    X, y = clinic(80, seed=3)
    counts = np.random.default_rng(0).integers(1, 4, len(y))
    repeated = np.repeat(np.arange(len(y)), counts)
    weighted = NLDTClassifier(generations=4).fit(X, y, sample_weight=counts).model_
    assert (
        weighted.root
        == NLDTClassifier(generations=4).fit(X.iloc[repeated], y[repeated]).model_.root
    )
    assert weighted.root != NLDTClassifier(generations=4).fit(X, y).model_.root


@pytest.mark.parametrize(("rows", "scale"), [(200, 1e-200), (200, 1e200), (6000, 0.1)])
def test_the_heavier_rows_decide_the_rule(rows, scale):
    X = np.random.default_rng(0).random((rows, 2))
    follows = np.arange(rows) % 2
    y = X[np.arange(rows), follows] > 0.5
    for column in (0, 1):
        weights = scale * np.where(follows == column, 99.5, 1)
        tree = NLDTClassifier(generations=3).fit(X, y, sample_weight=weights)
        assert tree.score(X, X[:, column] > 0.5) > 0.95


def test_a_rare_class_gets_its_rule():
    X = np.random.default_rng(0).random((5000, 3))
    y = X[:, 0] + X[:, 1] > 1.85
    assert y.mean() < 0.015
    assert NLDTClassifier().fit(X, y).predict(X)[y].mean() > 0.9


def test_one_wild_value_does_not_hide_a_column():
    X, y = curve_set("m-DS1", np.random.default_rng(0))
    X[0, 0] = 1e15
    assert NLDTClassifier().fit(X, y).score(X, y) > 0.99


def test_parsimony_keeps_noise_out_of_the_tree():
    rng = np.random.default_rng(0)
    X = rng.random((300, 6))
    y = (X[:, 0] > 0.5) ^ (rng.random(300) < 0.15)
    assert NLDTClassifier(generations=8).fit(X, y).n_exponents_ == 1
    assert NLDTClassifier(generations=8, parsimony=0).fit(X, y).n_exponents_ > 5


def test_constant_columns_give_a_leaf():
    tree = NLDTClassifier().fit(np.ones((9, 2)), [0] * 3 + [1] * 6)
    assert tree.n_rules_ == 0
    assert tree.predict([[5, 5]]).tolist() == [1]
    assert "predict '1'  (6 of 9 training rows)" in str(tree)


@pytest.mark.filterwarnings("ignore::omniga_weka.DataWarning")
@given(arrays(float, (2, 16, 2), elements=st.floats(allow_infinity=False), fill=st.nothing()))
def test_extreme_values_give_probabilities_and_no_warning(values):
    train, test = values
    train[0] = 1
    tree = NLDTClassifier(population=4, generations=2, max_depth=2).fit(train, np.arange(16) % 2)
    np.testing.assert_allclose(tree.predict_proba(test).sum(axis=1), 1)
    json.dumps(tree.fitted_.manifest()["model"], allow_nan=False)


def test_progress_rises_to_its_total():
    calls = []
    NLDTClassifier(generations=2, progress=lambda *call: calls.append(call)).fit(*clinic(99, 0))
    assert len(calls) > 2
    assert calls == sorted(calls)
    assert calls[-1][0] == calls[-1][1]


@pytest.mark.parametrize(
    "setting",
    [
        {"population": 1},
        {"generations": None},
        {"max_depth": 2.5},
        {"max_depth": 500},
        {"impurity": "low"},
        {"parsimony": -1},
        {"prune_tolerance": float("nan")},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        NLDTClassifier(**setting).fit(*clinic(30, 0))


def test_the_model_survives_json(clinic_tree):
    model = clinic_tree.model_
    assert from_plain(json.loads(json.dumps(to_plain(model))), NLDTModel) == model


@pytest.mark.parametrize("terms", [[[[99, 1]]], [[[0, 10**9]]], []])
def test_an_impossible_rule_is_refused(clinic_tree, terms):
    plain = to_plain(clinic_tree.model_)
    plain["root"]["rule"] |= {"terms": terms, "weights": [1]}
    with pytest.raises(ValueError, match="impossible"):
        from_plain(plain, NLDTModel)


def test_the_command_line_trains_on_csv_without_java(tmp_path):
    X, y = clinic(100, 0)
    X.assign(state=y).to_csv(tmp_path / "clinic.csv", index=False)
    script = (
        "import sys; sys.modules['jpype'] = None; from omniga_weka.cli import main; "
        "main('train clinic.csv -o model --method nldt --generations 3'.split())"
    )
    bare = {"PATH": "", "JAVA_HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=bare, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "model").exists()


def test_the_docstring_example_runs():
    failed, attempted = doctest.testmod(nldt)
    assert attempted and not failed
