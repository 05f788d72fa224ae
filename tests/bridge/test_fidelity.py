"""Our results against Weka's own command line, run in a JVM of its own on the same ARFF file."""

import re
import subprocess

import numpy as np
import pytest

from omniga_weka import WekaClassifier, read_table
from omniga_weka.engine.nodes import StoredNodes
from omniga_weka.engine.pool import call
from omniga_weka.engine.tasks import NodeTask, Partition, WekaLearner, fit_node
from omniga_weka.weka.jvm import PORTABLE_MATHS, weka_jar
from omniga_weka.weka.learning import gain_ratios

LEARNERS = [
    ("weka.classifiers.functions.MultilayerPerceptron", "-L 0.3 -H 3 -N 200"),
    ("weka.classifiers.trees.RandomForest", "-I 25 -K 2"),
    ("weka.classifiers.functions.Logistic", "-R 0.01"),
    ("weka.classifiers.trees.J48", "-C 0.25 -M 2"),
]
SMOTE = "weka.filters.supervised.instance.SMOTE"


def weka(*arguments):
    command = ["java", *PORTABLE_MATHS, "-cp", weka_jar(), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def saved_model_scores(file, table):
    return call(StoredNodes({"m": file.read_bytes()}).score, "m", table.schema, table.values)


def node_scores(table, classname, options, smote_percent=0.0):
    task = NodeTask(
        WekaLearner(classname, tuple(options.split())), np.arange(len(table)), smote_percent
    )
    return call(fit_node, Partition(table, len(table)), task, False).scores


@pytest.fixture(scope="module")
def table(noisy_table):
    return noisy_table(rows=200, columns=6, positive_share=0.15)


@pytest.fixture(scope="module")
def arff(table, tmp_path_factory):
    lines = ["@relation test", *(f"@attribute x{i} numeric" for i in range(5))]
    lines += ["@attribute site {north,'east wing',south}", "@attribute outcome {well,ill}", "@data"]
    for (*numbers, site), label in zip(table.values.tolist(), table.classes, strict=True):
        cells = [repr(number).replace("nan", "?") for number in numbers]
        cells.append("?" if np.isnan(site) else ("north", "'east wing'", "south")[int(site)])
        lines.append(",".join([*cells, table.schema.labels[label]]))
    file = tmp_path_factory.mktemp("fidelity") / "data.arff"
    file.write_text("\n".join(lines))
    return file


@pytest.mark.parametrize(("classname", "options"), LEARNERS)
def test_a_learner_gives_the_doubles_of_the_model_that_weka_saves(
    classname, options, table, arff, tmp_path
):
    weka(classname, "-t", arff, "-no-cv", "-d", tmp_path / "m", *options.split())
    expected = saved_model_scores(tmp_path / "m", table)
    assert len(np.unique(expected[:, 1])) > 2

    assert np.array_equal(node_scores(table, classname, options), expected)
    X, y = read_table(arff)
    ours = WekaClassifier(classname, options).fit(X, y)
    assert ours.classes_.tolist() == ["ill", "well"]
    assert np.array_equal(ours.predict_proba(X), expected[:, ::-1])


def test_smote_gives_the_rows_that_weka_gives(table, arff, tmp_path):
    # A perceptron's weights depend on every bit of every row, and on the rows' order.
    classname, options = LEARNERS[0]
    weka(
        *("weka.classifiers.meta.FilteredClassifier", "-t", arff, "-no-cv", "-d", tmp_path / "m"),
        *("-F", f"{SMOTE} -P 233.5", "-W", classname, "--", *options.split()),
    )
    expected = saved_model_scores(tmp_path / "m", table)
    assert np.array_equal(node_scores(table, classname, options, 233.5), expected)
    assert not np.array_equal(node_scores(table, classname, options), expected)


def test_gain_ratios_are_those_that_weka_prints(table, arff):
    report = weka(
        *("weka.attributeSelection.GainRatioAttributeEval", "-i", arff),
        *("-s", "weka.attributeSelection.Ranker"),
    )
    printed = {name: merit for merit, name in re.findall(r"(?m)^ *([\d.]+) +\d+ (\w+)$", report)}
    ours = call(gain_ratios, table)
    assert len(printed) == 6
    assert np.count_nonzero(ours) >= 2
    for column, merit in zip(table.schema.columns, ours, strict=True):
        digits = max(4, len(printed[column.name].partition(".")[2]))
        assert round(merit, digits) == float(printed[column.name])
