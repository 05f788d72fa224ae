"""What Weka or the JVM would get wrong without a word."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from omniga_weka import WekaError
from omniga_weka.core.table import Column, Schema, Table
from omniga_weka.methods.weka.model import WekaModel

MLP = "weka.classifiers.functions.MultilayerPerceptron"
J48 = "weka.classifiers.trees.J48"


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("classname", "options", "named"),
    [
        (MLP, "-L 1.5", "-L 1.5"),
        (MLP, "-N 0", "-N 0"),
        (J48, "-Z", "-Z"),
        (J48, "-C 0.7", "-C"),
        ("weka.classifiers.functions.Logistic", "-K 3", "-K"),
        ("weka.classifiers.trees.RandomForest", "-I 0", "-I"),
        ("weka.classifiers.meta.Bagging", f"-W {MLP} -- -L 2", "-L 2"),
        ("java.lang.String", "", "no classifier"),
    ],
)
def test_an_option_that_weka_would_ignore_is_refused(classname, options, named, noisy_table):
    with pytest.raises(WekaError, match=named):
        WekaModel.train(noisy_table(), classname, tuple(options.split()))


def test_the_jvm_s_maths_is_the_portable_one():
    result = python(
        "import random; from omniga_weka.weka.jvm import java\n"
        "fast, strict = java('java.lang.Math'), java('java.lang.StrictMath')\n"
        "xs = [random.Random(i).uniform(0.1, 9) for i in range(1000)]\n"
        "print(sum((fast.exp(x), fast.log(x), fast.pow(x, 1.7))"
        " != (strict.exp(x), strict.log(x), strict.pow(x, 1.7)) for x in xs))"
    )
    assert result.stdout == "0\n"


def test_a_tree_a_thousand_levels_deep_can_be_stored():
    values = np.arange(3000.0)[:, np.newaxis]
    classes = np.arange(3000) // 3 % 2
    table = Table(Schema((Column("x"),), "y", ("a", "b"), 1), values, classes, np.ones(3000))
    model = WekaModel.train(table, "weka.classifiers.trees.RandomTree", ())
    assert np.array_equal(model.predict(values).classes, classes)


def test_a_perceptron_keeps_no_trace_of_its_last_row(noisy_table):
    table = noisy_table()
    values = np.random.RandomState(0).uniform(1, 2, table.values.shape)
    values[:, -1] = 0
    # Without normalising, the input units hold the last row's values as they are.
    model = WekaModel.train(replace(table, values=values), MLP, ("-I", "-N", "3"))
    (blob,) = model.nodes.blobs.values()
    numbers = values[:, :-1]
    inner = (numbers > numbers.min(axis=0)) & (numbers < numbers.max(axis=0))
    assert not model.holds_rows
    assert not [value for value in numbers[inner] if value.byteswap().tobytes() in blob]


def test_a_learner_that_needs_its_rows_keeps_them_and_says_so(noisy_table):
    table = noisy_table()
    model = WekaModel.train(table, "weka.classifiers.lazy.IBk", ())
    assert model.holds_rows
    assert np.mean(model.predict(table.values).classes == table.classes) > 0.9


def test_missing_maven_says_what_to_install(monkeypatch, tmp_path):
    from java.build_hook import build_jars

    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match=r"Maven \(mvn\) was not found.*apt install"):
        build_jars(tmp_path)
