"""What Weka's classifiers do with weights and rows, and how their text is signed."""

import re
import warnings

import numpy as np
import pytest

from omniga_weka import DataWarning, WekaClassifier

X = np.random.RandomState(0).normal(size=(80, 2))
Y = np.where(X[:, 0] + np.random.RandomState(1).normal(size=80) > 0.5, "ill", "healthy")


def classifier(line, **parameters):
    classname, _, options = line.replace("@", "weka.classifiers.").partition(" ")
    return WekaClassifier(classname, options, **parameters)


@pytest.mark.parametrize(
    ("line", "ignoring"),
    [
        ("@rules.OneR", ["OneR"]),
        ("@lazy.KStar", ["KStar"]),
        ("@meta.Stacking -B @trees.J48 -M @functions.Logistic", ["Stacking"]),
        ("@meta.Vote -B @trees.J48 -B @rules.OneR", ["OneR"]),
        ("@meta.RandomSubSpace -W @rules.OneR", ["RandomSubSpace"]),
        ("@meta.Bagging -W @rules.OneR", []),
        ("@meta.FilteredClassifier", []),
        ("@trees.J48", []),
        ("@misc.VFI", []),
    ],
)
def test_ignored_weights_are_named(line, ignoring):
    with warnings.catch_warnings(record=True, action="always") as caught:
        classifier(line).fit(X, Y)
        assert not caught
        classifier(line).fit(X, Y, sample_weight=1 + np.arange(80) % 3)
    assert re.findall(r"ignored by (\w+)", str([each.message for each in caught])) == ignoring


@pytest.mark.parametrize(
    "line", ["@rules.NNge", "@meta.Dagging", "@meta.Vote -B @trees.J48 -B @rules.NNge"]
)
def test_saving_warns_of_a_classifier_that_keeps_values(line, tmp_path):
    with pytest.warns(DataWarning, match="training rows"):
        classifier(line).fit(X, Y).save(tmp_path / "model")


@pytest.mark.parametrize("line", ["@functions.Logistic", "@meta.Bagging -W @functions.Logistic"])
@pytest.mark.parametrize(("positive", "sign"), [("ill", 1), ("healthy", -1)])
def test_logistic_s_coefficients_are_the_positive_class_s(line, positive, sign):
    model = classifier(line, positive=positive).fit(X, Y)
    before, text = model.predict_proba(X), str(model)
    assert set(re.findall(r"Variable +(\w+)", text)) == {positive}
    name = model.schema_.columns[0].name
    printed = np.array(re.findall(rf"(?m)^{name} +(\S+)$", text), dtype=float)
    assert (sign * printed[::2] > 0).all()
    assert printed[1::2] == pytest.approx(np.exp(printed[::2]), rel=1e-3)
    assert np.array_equal(model.predict_proba(X), before)
