"""weka.classifiers.meta.OmniGA, as Weka's users meet it."""

import json
import re
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil
import pytest
from click.testing import CliRunner

from omniga_weka.cli import main
from omniga_weka.core.metrics import METRICS
from omniga_weka.weka.jvm import weka_jar

DECIMALS = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 17"


def numbers(text):
    return np.array(json.loads(text.splitlines()[0]))


def test_the_command_line_cross_validates_and_prints_the_model(cross_validation, bench, predicted):
    assert "=== Stratified cross-validation ===" in cross_validation
    assert bench.omniga("show trained.omniga").split("\n\n", 1)[1] in cross_validation
    assert "Note: left out 3 of 48 rows: no label" in cross_validation


def test_a_saved_model_gives_the_probabilities_of_omniga_predict(weka, cross_validation, predicted):
    line = "weka.Run .OmniGA -l saved.model -T train.arff -c 2 -classifications"
    rows = re.findall(r"(?m)^\d+,.*", weka(*line.split(), DECIMALS))
    shares = [[float(cell.strip("*")) for cell in row.split(",")[-3:]] for row in rows]
    np.testing.assert_allclose(shares, predicted[0], atol=1e-15, rtol=0)


@pytest.mark.parametrize("model", ["saved", "loaded", "restarted"])
def test_batches_agree_with_omniga_predict_in_every_bit(seen, predicted, model):
    np.testing.assert_array_equal(numbers(seen[model]), predicted[0])


def test_threads_get_their_own_rows_answers(seen, predicted):
    np.testing.assert_array_equal(numbers(seen["threads"]), predicted[0][:12])


def test_the_tuned_threshold_gives_the_label_and_can_steer_weka(seen, predicted):
    shares, labels = predicted
    declared, steered = np.array(["unseen", "well", "très ill"]), numbers(seen["thresholded"])
    assert seen["labels"].splitlines() == labels != list(declared[shares.argmax(axis=1)])
    assert list(declared[steered.argmax(axis=1)]) == labels
    np.testing.assert_array_equal(steered[:, 2].argsort(), shares[:, 2].argsort())
    np.testing.assert_allclose(steered.sum(axis=1), 1)


def test_a_loaded_model_says_that_it_was_not_trained_here(seen):
    assert "comes from trained.omniga, and was not trained here" in seen["loaded text"]


def test_a_filter_decides_what_it_sees(seen):
    assert "Features: dose, site, ward\n" in seen["filtered"]
    np.testing.assert_allclose(numbers(seen["filtered"]).sum(axis=1), np.ones(48))


def test_an_experiment_runs_it_beside_j48_despite_a_class_of_one_row(seen, bench):
    assert seen["experiment"] == "done"
    results = pd.read_csv(bench.folder / "experiment.csv", quotechar="'", escapechar="\\")
    correct = results.groupby("Key_Scheme").Percent_correct.agg(["count", "mean"])
    assert list(correct.index) == ["weka.classifiers.meta.OmniGA", "weka.classifiers.trees.J48"]
    assert (correct["count"] == 2).all() and (correct["mean"] > 50).all()


def test_check_classifier_passes(seen):
    answers = dict(line.split("...") for line in seen["check"].splitlines() if "..." in line)
    refusal = "no (OK error message)"
    other_classes = [name for name in answers if re.search(r"\((?!nominal)\w+ class", name)]
    assert [answers.pop(name) for name in other_classes] == [refusal] * 20
    assert len(answers) >= 24
    assert {name: answer for name, answer in answers.items() if answer != "yes"} == {
        "updateable classifier": "no",
        "multi-instance classifier": "no",
        "basic predict (nominal class, relational predictors)": refusal,
        # The only attribute is left out as an ID or a date, and the error names it.
        "basic predict (nominal class, string predictors)": refusal,
        "basic predict (nominal class, date predictors)": refusal,
    }


def test_zero_r_answers_when_there_is_nothing_to_learn(seen):
    label, text = seen["one row"].split("\n", 1)
    assert "ZeroR answers instead" in text and f"ZeroR predicts class value: {label}" in text


def test_weka_s_checks_of_options_and_tips_pass(seen):
    verdicts, options = seen["options"].splitlines()
    assert verdicts == "true true"
    assert '-positive "a b"' in options and "-jobs -1" in options and "-S 7" in options


def test_every_metric_is_offered(seen):
    assert f"-metric <{'|'.join(METRICS)}>" in seen["synopses"].splitlines()


def test_further_options_reach_training(seen):
    assert "Features: dose, ward, noise\n" in seen["further"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("-population many", ["--population", "'many'"]),
        ("-further colour=red", ["No such option", "--colour"]),
        ("-positive nobody", ["'nobody' is not among the labels"]),
        ("-model train.arff", ["not an omniga-weka model file"]),
        ("-protocol best", ["must be one of"]),
        ("-python no-such-python", ["no-such-python", "omniga weka-package"]),
        ("-python bare/bin/python", ["No module named 'omniga_weka'", "omniga weka-package"]),
    ],
)
def test_a_mistake_gets_a_clear_error(seen, options, words):
    assert seen[options].startswith("Failed: ") and all(word in seen[options] for word in words)


def test_one_child_serves_every_call_and_survives_mistakes(seen):
    assert seen["first child"].isdigit() and seen["same child"] == seen["first child"]


def test_an_interrupt_ends_the_search_and_its_process(seen):
    assert seen["stopped"] == "java.lang.InterruptedException []"


def test_a_killed_child_is_reported(seen):
    assert "Python process ended unexpectedly" in seen["killed"]


def test_no_process_outlives_weka(seen):
    def running(pid):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE

    child_and_workers = seen["last processes"].splitlines()[0].split()
    deadline = time.monotonic() + 20
    assert len(child_and_workers) >= 2
    while any(map(running, child_and_workers)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_no_file_is_left_behind(seen, bench):
    """The child that was stopped tidies up. The one killed outright leaves an empty folder."""
    assert [path.is_dir() for path in (bench.folder / "tmp").rglob("*")] == [True]


def test_plain_weka_3_6_trains_the_same_model(bench, predicted):
    bench.omniga("weka-package -o OmniGA.jar")
    line = "weka.classifiers.meta.OmniGA -t train.arff -T train.arff -c 2 -p 0 -distribution"
    words = f"{line} -further keep=seen {bench.quick}".split()
    printed = bench.java([weka_jar(), "OmniGA.jar"], *words)
    rows = re.findall(r"(?m)^ +\d+ .* (\S+,\S+) *$", printed.replace("*", ""))
    shares = [list(map(float, row.split(","))) for row in rows]
    np.testing.assert_allclose(shares, predicted[0], atol=0.00051, rtol=0)


def test_the_package_needs_a_known_ending(tmp_path):
    result = CliRunner().invoke(main, ["weka-package", "-o", str(tmp_path / "data.arff")])
    assert result.exit_code == 1 and "must end in .zip" in result.output
    assert not list(tmp_path.iterdir())
