"""What `train`, `evaluate` and `compare` say of noise."""

import json

import numpy as np
import pandas as pd
import pytest

from omniga_weka import load
from omniga_weka.cli.contenders import contenders_for
from omniga_weka.cli.options import Search
from omniga_weka.data.training import prepare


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
        (Search("weka", classname="weka.classifiers.functions.Logistic", jobs=1), "weka"),
        (Search("nldt", generations=1, jobs=1), "nldt"),
        (Search("ccea", population=10, generations=2, jobs=1), "ccea"),
        (Search(population=2, generations=0, jobs=1), "omniga"),
        (Search(jobs=1), "Logistic"),
        (Search(jobs=1), "J48"),
        (Search(jobs=1), "constant"),
    ],
)
def test_on_noise_every_contender_learns_that_f1_rewards_saying_yes(search, name):
    rows, new = noise(200), noise(200, seed=1)[["a", "b"]].to_numpy()
    contender = contenders_for(search, "f1", seed=0)[name]
    prediction = contender(prepare(rows[["a", "b"]], rows["y"]), new, lambda *_: None)
    assert prediction.classes.mean() > 0.8


@pytest.mark.parametrize(("metric", "label"), [("accuracy", 0), ("precision", 1)])
def test_the_constant_guess_suits_the_metric(metric, label):
    rows, guess = noise(50), contenders_for(Search(), metric, seed=0)["constant"]
    prediction = guess(prepare(rows[["a", "b"]], rows["y"]), np.zeros((3, 2)), None)
    assert prediction.classes.tolist() == [label] * 3
