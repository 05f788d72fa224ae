"""The cv protocol: calibration, weights, racing, stopping, and what its nodes can see."""

import asyncio
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import log_loss, roc_auc_score

from omniga_weka import OmniGAClassifier
from omniga_weka.core.calibration import calibrate
from omniga_weka.core.table import Column, Schema, Table
from omniga_weka.engine.engine import Engine, Resources
from omniga_weka.methods.omniga.blending import adds_nothing, blend_weights
from omniga_weka.methods.omniga.cv import CvProtocol
from omniga_weka.methods.omniga.inputs.recipe import Recipe
from omniga_weka.methods.omniga.protocol import FitContext
from omniga_weka.methods.omniga.regimes import find_cut
from omniga_weka.methods.omniga.settings import load_settings

SHAPES = ["columns", "rotated", "numbers", "pieces", "hinges", "waves", "terms"]


def numbers(values, classes):
    columns = tuple(Column(f"x{at}") for at in range(values.shape[1]))
    labels = tuple(map(str, range(classes.max() + 1)))
    return Table(
        Schema(columns, "y", labels, 1), values, classes.astype(int), np.ones(len(classes))
    )


def draw(count, rows=20_000):
    random = np.random.RandomState(0)
    chances = random.dirichlet(np.arange(count) + 1, rows)
    return chances, (random.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1), np.ones(rows)


@pytest.mark.parametrize("count", [2, 5])
def test_calibration_undoes_overconfidence_and_bias(count):
    chances, classes, weights = draw(count)
    skewed = chances**2 * (np.arange(count) + 1)
    skewed /= skewed.sum(axis=1, keepdims=True)
    calibrated = calibrate(skewed, classes, weights).apply(skewed)
    assert np.abs(calibrated - chances).mean() < 0.01 < np.abs(skewed - chances).mean()


def test_the_blend_finds_the_mixture_that_is_right_and_leaves_out_the_rest():
    chances, classes, rows = draw(2)
    right = chances[np.arange(len(classes)), classes]
    noise = np.random.RandomState(1).uniform(-1, 1, len(right)) * right * (1 - right)
    trees = np.array([right + noise, 1 - right, right - noise])
    assert blend_weights(trees, rows, 25) == pytest.approx([0.5, 0, 0.5], abs=0.05)
    assert sorted(blend_weights(trees, rows, 1)) == [0, 0, 1]
    # Alone it is no better than the blend, yet it corrects it.
    assert not adds_nothing(trees[2], trees[0], rows, None)
    assert adds_nothing(trees[1], right, rows, None)


def test_a_tree_that_adds_nothing_loses_its_race_early():
    values = np.random.RandomState(0).normal(size=(900, 6))
    table = numbers(values, values.sum(axis=1) + np.random.RandomState(1).normal(size=900) > 0)
    trees = [[{"learner": "Logistic"}]] * 2
    own = load_settings("cv", {"cv": {"first_generation": trees, "folds": 5}}, 900, 1)
    with Engine(Resources()) as engine:
        protocol = CvProtocol(FitContext(engine, own, "f1", 0, False, lambda: None), table)
        asyncio.run(protocol.prepare())
        (search,) = protocol.searches
        search.generations, search.least_gain = 1, 0
        rivals = [{"learner": "J48"}, {"learner": "Logistic", "ridge": 3}]
        search.first_generation = [search.encoding.encode(trees[0])]
        search.breed = lambda *_: [search.encoding.encode([node]) for node in rivals]
        engine.run(protocol.run(None))
    assert [trial.outcome is not None for trial in search.tried] == [True, False, True]
    assert 5 + 1 + 5 <= engine.work.nodes_trained <= 5 + 2 + 5


def test_breeding_stops_when_a_generation_does_not_pay(noisy_table, small_search):
    table = noisy_table()

    def bred(least_gain):
        given = {"cv": small_search["cv"] | {"least_gain": least_gain}}
        model = OmniGAClassifier(population=3, generations=3, settings=given)
        return len(
            model.fit(table.values, table.classes).search_["classes"][0]["best_by_generation"]
        )

    assert (bred(0.5), bred(0)) == (2, 4)


def test_the_cut_is_where_the_regimes_meet():
    values = np.random.RandomState(0).uniform(-1, 1, (2000, 6))
    table = numbers(values, np.where(values[:, 4] <= 0.3, 1, -1) * values[:, :3].sum(axis=1) > 0)
    assert find_cut(table, np.full((2000, 2), 0.5), 30).text(table.schema) == "x4 > 0.3"


def held_out_auc(X, y, **parameters):
    half = len(y) // 2
    model = OmniGAClassifier(generations=0, **parameters).fit(X[:half], y[:half])
    return roc_auc_score(y[half:], model.predict_proba(X[half:])[:, 1]), model


def test_a_column_of_200_categories_can_decide_the_class():
    random = np.random.RandomState(0)
    codes = random.randint(200, size=4000)
    X = pd.DataFrame({"ward": [f"w{code}" for code in codes], "noise": random.normal(size=4000)})
    assert held_out_auc(X, random.randint(2, size=200)[codes], population=2)[0] > 0.99


def test_being_missing_is_a_feature():
    random = np.random.RandomState(0)
    y, X = random.randint(2, size=2000), random.normal(size=(2000, 6))
    X[random.random(X.shape) < 0.15 + 0.3 * y[:, None]] = np.nan
    assert held_out_auc(X, y, population=2)[0] == pytest.approx(0.87, abs=0.025)


def test_a_planted_ratio_is_constructed():
    X = pd.DataFrame(np.random.RandomState(0).lognormal(size=(800, 6)), columns=list("abcdef"))
    auc, model = held_out_auc(
        X, (X.b / X.e + np.random.RandomState(1).normal(0, 0.1, 800) > 3).to_numpy(), population=3
    )
    assert auc > 0.99 and ("b / e" in str(model) or "e / b" in str(model))


def test_several_classes_share_one_search_and_one_fit_of_each_tree():
    random = np.random.RandomState(0)
    y = np.arange(600) % 6
    X = random.normal(0, 2, (6, 4))[y] + random.normal(size=(600, 4))
    model = OmniGAClassifier(population=3, generations=0).fit(X[:300], y[:300])
    assert model.work_.nodes_trained == 3 * model.search_["classes"][0]["folds"] + len(
        model.model_.blend.members
    )
    assert {node.rows for node in model.model_.all_nodes()} == {300}
    assert log_loss(y[300:], model.predict_proba(X[300:])) < 0.4


def test_no_model_holds_a_training_row(tmp_path):
    random = np.random.RandomState(0)
    X = random.normal(size=(60, 200))
    model = OmniGAClassifier(population=7, generations=0).fit(X, X[:, :9].sum(axis=1) > 0)
    model.save(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    spelled = [(repr(x).encode(), np.array(x, ">f8").tobytes()) for x in X[:3].ravel().tolist()]
    assert not any(form in content for forms in spelled for form in forms)


@settings(max_examples=60)
@given(st.integers(0, 999), st.sampled_from(SHAPES), st.sampled_from([0, 1]), st.integers(3, 80))
def test_inputs_are_whole_and_a_row_s_do_not_depend_on_the_others(
    noisy_table, seed, shape, axes, rows
):
    """No gap reaches a learner, so SMOTE never meets a missing number."""
    table, new = noisy_table(rows=rows, seed=seed), noisy_table(rows=20, seed=seed + 1).values
    new[0, :3], new[1] = [1e300, -1e300, 0], np.nan
    mixing = {"focus": 0.5, "whitening": seed % 2}
    recipe = Recipe(shape, constructed=3, axes=axes, **mixing, max_categories=9, max_terms=3)
    inputs = recipe.fit(table, {})
    schema, seen = inputs.apply(table.schema, new)
    assert np.isfinite(seen[:, ~schema.nominal]).all() and seen.shape == (20, len(schema.columns))
    assert np.array_equal(seen[5:6], inputs.apply(table.schema, new[5:6])[1], equal_nan=True)


def test_whitening_finds_a_class_in_the_small_differences_of_columns_that_move_together():
    random = np.random.RandomState(0)
    own = random.normal(size=(2000, 6))
    X, y = own + 10 * random.normal(size=(2000, 1)), np.abs(own[:, 0] - own[:, 1]) > 1

    def loss(whitening):
        node = {
            "learner": "RandomCommittee",
            "shape": "rotated",
            "focus": 0,
            "whitening": whitening,
        }
        others = load_settings("cv", None, 600, 1).first_generation
        one_tree = {"cv": {"first_generation": [[node], *others]}}
        model = OmniGAClassifier(population=2, settings=one_tree).fit(X[:600], y[:600])
        return log_loss(y[600:], model.predict_proba(X[600:]))

    assert loss(0.1) < 0.9 * loss(0)


SCRIPT = """
import hashlib, numpy as np
from omniga_weka import OmniGAClassifier
X = np.random.RandomState(0).random((200, 12))
model = OmniGAClassifier(population=7, generations=0, n_jobs=1, settings={"cv": {"folds": 2}})
model.fit(X, np.digitize(X[:, 0] * X[:, 1] + X[:, 2], [0.5, 0.9]))
print(hashlib.sha256(model.predict_proba(X).tobytes()).hexdigest())
"""


def test_an_old_processor_s_kernels_give_the_same_bits():
    from numpy._core._multiarray_umath import __cpu_dispatch__

    old = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__)}
    first, second = (
        subprocess.check_output([sys.executable, "-c", SCRIPT], env=os.environ | changes)
        for changes in ({}, old)
    )
    assert first == second


def test_a_sensitivity_is_set_on_the_search_s_own_folds():
    random = np.random.RandomState(0)
    y = random.random(5600) < 0.3
    X = random.normal(y[:, None], 1.5, (5600, 3))
    plain, aimed = (
        OmniGAClassifier(population=2, generations=0, sensitivity=s) for s in (None, 0.9)
    )
    assert aimed.fit(X[:600], y[:600]).predict(X[600:][y[600:]]).mean() == pytest.approx(
        0.9, abs=0.05
    )
    assert vars(aimed).keys() == vars(plain.fit(X[:600], y[:600])).keys()


def test_a_forest_is_doubled_for_all_rows():
    X = np.random.RandomState(0).uniform(-1, 1, (300, 2))
    model = OmniGAClassifier(population=2, generations=0).fit(X, X[:, 0] * X[:, 1] > 0)
    assert "extremely randomised trees, 60" in str(model)
