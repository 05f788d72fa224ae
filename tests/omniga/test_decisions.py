"""Thresholds, racing, and printed branches that are the model's routing."""

import operator
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from scipy.stats import iqr
from sklearn.metrics import balanced_accuracy_score

from omniga_weka import OmniGAClassifier, TunedWekaClassifier
from omniga_weka.core.splits import holdout_rows
from omniga_weka.core.table import Column, Schema, Table
from omniga_weka.core.thresholds import tune_threshold, tuned_classes
from omniga_weka.engine.tasks import WekaLearner
from omniga_weka.methods.ccea.rules import Condition
from omniga_weka.methods.omniga.blending import standard_error
from omniga_weka.methods.omniga.inputs.terms import Clause
from omniga_weka.methods.omniga.preparation import Preparation
from omniga_weka.methods.omniga.tree import Node, signed_score
from omniga_weka.methods.omniga.view import branch_tests

SCHEMA = Schema((Column("x"),), "y", ("no", "yes"), 1)
NODE = Node("", WekaLearner("", ()), 0, 0, None, 0, None, 0, None)
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def follow(test, numbers):
    _, sign, mark, *_ = test.split()
    return SIGNS[sign](numbers, float(mark)).tolist()


def test_a_printed_threshold_routes_as_the_node_does_ties_included():
    scores = np.concatenate([np.arange(41) / 40, np.arange(8) / 7, [1e-20, 0.1 + 0.2]])
    scores = np.concatenate([scores, np.nextafter(scores, 0), np.nextafter(scores, 1)])
    for threshold in [*signed_score(scores).tolist(), -0.65, -0.5, 0.0]:
        node = replace(NODE, threshold=threshold)
        first = node.goes_first(scores, None, None)
        printed = [follow(test, scores) for test in branch_tests(node, SCHEMA, None)]
        assert printed == [first.tolist(), (~first).tolist()]


@pytest.mark.parametrize(("start", "step"), [(-20, 1), (0.3, 0.1), (20_240_101, 1)])
def test_a_printed_cut_routes_as_the_node_does_ties_included(start, step):
    numbers = (start + step * np.array([*range(41), 300, 500, 700])).round(1)
    table = Table(SCHEMA, numbers[:, None], np.zeros(44, int), np.ones(44))
    preparation = Preparation.fit(table.take(np.arange(3, 44)), robust=True, max_categories=None)
    scaled = preparation.apply(SCHEMA, table.values)
    for between in (scaled[:-2, 0] + scaled[2:, 0]) / 2:
        node = replace(NODE, cut=Clause((Condition(0, up_to=float(between)),)))
        first = node.goes_first(None, scaled, np.arange(44))
        printed = [follow(test, numbers) for test in branch_tests(node, SCHEMA, preparation)]
        assert printed == [first.tolist(), (~first).tolist()]


@pytest.mark.parametrize("ratio", [1, 10, 100, 500])
def test_the_threshold_for_balanced_accuracy_is_the_class_s_share(ratio):
    truth = np.arange(20_000) % (ratio + 1) == 0
    marker = np.random.RandomState(0).normal(1.5 * truth)
    odds = np.exp(1.5 * marker - 1.5**2 / 2) / ratio
    found = tune_threshold(odds / (1 + odds), truth, np.ones(len(truth)), "balanced_accuracy")
    assert found == pytest.approx(truth.mean(), rel=0.3)


def test_the_luck_of_few_labels_seldom_moves_the_threshold_of_true_probabilities():
    random = np.random.RandomState(0)
    chance = random.beta(1, 2, 80)
    draws = random.random((100, 80)) < chance
    found = [tune_threshold(chance, truth, np.ones(80), "accuracy") for truth in draws]
    assert np.median(found) == pytest.approx(0.5, abs=0.03) and iqr(found) < 0.03


@given(st.floats(0.3, 2), st.floats(-1.5, 1.5))
def test_many_labels_overrule_probabilities_that_are_off(slope, shift):
    random = np.random.RandomState(0)
    log_odds = random.normal(0, 2, 20_000)
    truth, stated = log_odds > random.logistic(size=20_000), expit(slope * log_odds + shift)
    found = tune_threshold(stated, truth, np.ones(len(truth)), "accuracy")
    assert (logit(found) - shift) / slope == pytest.approx(0, abs=0.2)


def test_a_class_at_chance_gets_a_threshold_just_under_its_probabilities():
    found = tune_threshold(np.full(1000, 0.2), np.arange(1000) % 5 == 0, np.ones(1000), "f1")
    assert 0.15 < found < 0.2


def test_tuning_finds_the_rare_ones_of_three_classes():
    random = np.random.RandomState(0)
    chances = random.dirichlet([8, 0.5, 0.5], 3000)
    classes = (random.random((3000, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    table = Table(replace(SCHEMA, labels=tuple("abc")), chances, classes, np.ones(3000))
    best = balanced_accuracy_score(classes, (chances / [8, 0.5, 0.5]).argmax(axis=1))
    tuned = tuned_classes(table, chances, chances, "balanced_accuracy")
    assert balanced_accuracy_score(classes, tuned) == pytest.approx(best, abs=0.02)


def test_copies_within_groups_do_not_shrink_a_race_s_standard_error():
    gaps, groups = np.random.RandomState(0).normal(size=25), np.repeat(np.arange(25), 9)
    assert standard_error(gaps, None) == pytest.approx(gaps.std() / 5)
    assert standard_error(gaps[groups], groups) == pytest.approx(gaps.std() / 5)
    table = Table(SCHEMA, gaps[groups, None], groups % 2, np.ones(225), groups)
    assert Preparation.fit(table, True, None).table(table).groups is groups


@pytest.fixture
def three_classes():
    classes = np.arange(150) % 5 % 3
    return np.random.RandomState(0).normal(classes[:, None], 1.2, (150, 2)), classes


def test_a_baseline_is_tuned_on_the_balanced_accuracy_that_is_reported(three_classes):
    X, y = three_classes
    model = TunedWekaClassifier("Logistic", metric="balanced_accuracy", n_jobs=1).fit(X, y)
    rows = holdout_rows(Table(model.schema_, X, y, np.ones(150)), seed=0)
    reported = balanced_accuracy_score(y[rows], model.predict(X[rows]))
    assert model.validation_score_ == pytest.approx(reported)


def test_the_paper_s_thresholds_decide_among_three_classes(three_classes, small_search):
    X, y = three_classes
    settings = {"paper": small_search["paper"] | {"addons": [], "depth": 1, "generations": 0}}
    model = OmniGAClassifier("paper", settings=settings, n_jobs=1).fit(X, y).model_

    def answering(ensemble, threshold):
        member = ensemble.members[0]
        member = replace(member, trees=(replace(member.trees[0], threshold=threshold),))
        return replace(ensemble, scheme="tree", members=(member,), forest=None)

    # Only the last class's trees ever say yes.
    model = replace(model, ensembles=list(map(answering, model.ensembles, (2, 2, -2))))
    assert set(model.predict(X).classes) == {2}
    older = {key: fact for key, fact in model.search.items() if key != "claims_decide"}
    before = replace(model, search=older).predict(X)
    assert before.classes.tolist() == before.probabilities.argmax(axis=1).tolist()
