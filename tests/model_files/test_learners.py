"""Every learner that a default search may choose can be saved, and takes no row with it."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from omniga_weka import WekaClassifier, load
from omniga_weka.methods.omniga.learners import Size
from omniga_weka.methods.omniga.settings import PROTOCOLS, load_settings

LEARNERS = {
    f"{protocol}-{learner.name}-{bits}": learner.fill(learner.decode(bits, True)[0], Size(3))
    for protocol in PROTOCOLS
    for learner in load_settings(protocol, None, rows=100, problems=1).learners
    for bits in (0, 2**learner.bit_count - 1)
}


@pytest.mark.filterwarnings("error::omniga_weka.DataWarning")
@pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)
def test_a_built_in_learner_survives_saving_without_its_rows(learner, tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.random(80), "b": rng.random(80), "c": rng.choice(list("xyz"), 80)})
    X.loc[5, "a"] = np.nan
    model = WekaClassifier(learner.classname, learner.options).fit(
        X, X["b"] + rng.normal(0, 0.2, 80) > 0.6
    )
    probabilities = model.predict_proba(X)
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(load(tmp_path / "model").predict_proba(X), probabilities)
    with zipfile.ZipFile(tmp_path / "model") as archive:
        node = archive.read("nodes/model")
    # The smallest and largest values serve for scaling, and J48 splits at a value that occurs.
    ordinary = X["a"][X["a"].between(X["a"].min(), X["a"].max(), inclusive="neither")]
    assert not any(np.array(value, ">f8").tobytes() in node for value in ordinary)
