import shlex
import tomllib
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from omniga_weka import OmniGAClassifier
from omniga_weka.cli import main
from omniga_weka.methods.omniga import paper

AWKWARD = ["<script>alert(1)</script>", "$x$ `touch hit` $(touch hit)", '../it\'s "é" {a,b} 葡']


def only_learners(protocol, **kept):
    defaults = tomllib.loads((files("omniga_weka.methods.omniga") / "settings.toml").read_text())
    return {name: {"enabled": False} for name in defaults[protocol]["learners"]} | kept


@pytest.fixture(scope="session")
def names():
    return AWKWARD


@pytest.fixture(scope="session")
def rows():
    """The second feature's effect flips with the first. The positive class is rare."""
    rng = np.random.default_rng(0)
    regime, dose = rng.uniform(-1, 1, 400), rng.standard_t(3, 400)
    ill = np.sign(regime) * dose + rng.normal(0, 0.5, 400) > 1.5
    site = rng.choice([*AWKWARD, "vale", "hill", None], 400)
    X = pd.DataFrame({AWKWARD[0]: regime, AWKWARD[1]: dose, AWKWARD[2]: site})
    X["noise"] = np.where(rng.random(400) < 0.1, np.nan, rng.normal(size=400))
    return X, pd.Series(np.where(ill, AWKWARD[1], "well <b>"), name="</title>outcome")


@pytest.fixture(scope="session")
def blend(rows):
    """Trees with a cut, SMOTE, sampling, merged categories and the parent's score."""
    logistic = {"classname": "weka.classifiers.functions.Logistic", "max_cells": 600}
    child = {"learner": "Plain", "addons": ["dl"]}
    settings = {
        "folds": 2,
        "depth": 2,
        "max_categories": 4,
        "learners": only_learners("cv", Plain=logistic),
        "first_generation": [[{"learner": "Plain", "addons": ["regimes", "smote"]}, child, child]],
    }
    model = OmniGAClassifier(population=2, generations=0, settings={"cv": settings}, n_jobs=1)
    return model.fit(*rows)


@pytest.fixture(scope="session")
def stacked(rows):
    """The paper's protocol, made to choose its forest over the trees."""
    settings = {"addons": [], "crossover": [0.6], "mutation": [0.05], "depth": 2}
    settings |= {"forest_sizes": [5], "learners": only_learners("paper", J48={})}
    model = OmniGAClassifier(
        "paper", population=2, generations=1, settings={"paper": settings}, n_jobs=1
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paper._Candidate, "merit", lambda self, _: self.scheme == "forest")
        return model.fit(*rows)


@pytest.fixture(scope="session")
def visits():
    """Three classes, several rows of each subject, and a row without a label."""
    rng = np.random.default_rng(1)
    grade = np.arange(90) // 3 % 3
    frame = pd.DataFrame({"subject": [f"s{n // 3}" for n in range(90)]})
    frame["size"], frame["noise"] = grade + rng.normal(0, 0.4, 90), rng.normal(size=90)
    frame["grade"] = np.array(["low", "mid", "high"], dtype=object)[grade]
    frame.loc[4, "grade"] = None
    return frame


@pytest.fixture(scope="session")
def three_classes(visits):
    settings = {"folds": 2, "depth": 1, "learners": only_learners("cv", Logistic={})}
    model = OmniGAClassifier(population=2, generations=1, settings={"cv": settings}, n_jobs=1)
    with pytest.warns(match="no label"):
        return model.fit(visits.drop(columns="grade"), visits.grade, groups="subject")


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run
