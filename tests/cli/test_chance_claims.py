"""What `train`, `evaluate` and `compare` say of noise."""

import json

import numpy as np
import pandas as pd
import pytest

from omniga_weka import load
from omniga_weka.cli.methods import build
from omniga_weka.cli.options import MethodOptions
from omniga_weka.core.coding.training import prepare
from omniga_weka.methods.contenders import contenders_for


def noise(rows, seed=0):
    values = np.random.RandomState(seed).normal(size=(rows, 2))
    return pd.DataFrame(values, columns=["a", "b"]).assign(y=np.arange(rows) % 5 == 0)


def test_train_and_evaluate_say_when_a_model_is_at_chance(omniga, cohort):
    noise(100).to_csv("noise.csv", index=False)
    noise(100, seed=1).to_csv("more.csv", index=False)
    short = "--population 2 --generations 0 --jobs 1"
    assert "no better than chance" in omniga(f"train noise.csv -o poor {short}").stdout
    assert load("poor").search_["better_than_chance"] is False
    assert "no better than chance" in omniga("evaluate poor more.csv").stdout
    for line in (f"train cohort.csv -o good {short}", "evaluate good cohort.csv"):
        assert json.loads(omniga(f"{line} --json").stdout)["better_than_chance"] is True


@pytest.mark.parametrize(
    ("search", "name"),
    [
        (MethodOptions("weka", classname="weka.classifiers.functions.Logistic", jobs=1), "weka"),
        (MethodOptions("nldt", generations=1, jobs=1), "nldt"),
        (MethodOptions("ccea", population=10, generations=2, jobs=1), "ccea"),
        (MethodOptions(population=2, generations=0, jobs=1), "omniga"),
        (MethodOptions(jobs=1), "Logistic"),
        (MethodOptions(jobs=1), "J48"),
        (MethodOptions(jobs=1), "constant"),
    ],
)
def test_on_noise_every_contender_learns_that_f1_rewards_saying_yes(search, name):
    rows, new = noise(200), noise(200, seed=1)[["a", "b"]].to_numpy()
    contender = contenders_for(build(search), "f1", seed=0)[name]
    prediction = contender(prepare(rows[["a", "b"]], rows["y"]), new, lambda *_: None)
    assert prediction.classes.mean() > 0.8


@pytest.mark.parametrize(("metric", "label"), [("accuracy", 0), ("precision", 1)])
def test_the_constant_guess_suits_the_metric(metric, label):
    rows, guess = noise(50), contenders_for(build(MethodOptions()), metric, seed=0)["constant"]
    prediction = guess(prepare(rows[["a", "b"]], rows["y"]), np.zeros((3, 2)), None)
    assert prediction.classes.tolist() == [label] * 3
