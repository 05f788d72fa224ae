"""Each figure against another library's, and the intervals against a known truth."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit, ndtr
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from omniga_weka.assess.figures import FIGURES, assess, figures_of
from omniga_weka.assess.intervals import intervals
from omniga_weka.core.model import Prediction
from omniga_weka.core.scores import Counts, confusion_matrix
from omniga_weka.core.table import Schema, Table

SCHEMA = Schema((), "outcome", ("well", "ill"), 1)


def drawn(classes, seed, rows=60):
    """Labels, probabilities with ties, and weights."""
    rng = np.random.default_rng(seed)
    probabilities = rng.dirichlet(np.ones(classes), rows // 2)[rng.integers(rows // 2, size=rows)]
    prediction = Prediction(probabilities, probabilities.argmax(axis=1))
    return np.arange(rows) % classes, prediction, rng.uniform(0.5, 3, rows)


def of_scores(scores):
    return Prediction(np.column_stack([1 - scores, scores]), (scores >= 0.5).astype(np.int64))


def interval_of(names, truth, scores, groups=None, resamples=200):
    table = Table(SCHEMA, np.empty((len(truth), 0)), truth, np.ones(len(truth)), groups)
    figures = assess(truth, of_scores(scores), table.weights, 1, names)
    return intervals(table, of_scores(scores), figures, resamples, seed=0)


@settings(max_examples=12)
@given(st.integers(2, 4), st.integers(0, 1), st.integers(0, 1000))
def test_figures_equal_scikit_learns(classes, positive, seed):
    truth, prediction, weights = drawn(classes, seed)
    weighted = {"sample_weight": weights}

    def against_rest(label):
        own, chosen = truth == label, prediction.classes == label
        scores = prediction.probabilities[:, label]
        return [
            metrics.recall_score(own, chosen, **weighted),
            metrics.recall_score(~own, ~chosen, **weighted),
            metrics.precision_score(~own, ~chosen, **weighted),
            metrics.average_precision_score(own, scores, **weighted),
            metrics.brier_score_loss(own, scores, **weighted),
        ]

    found = assess(truth, prediction, weights, positive)
    expected = np.mean(
        [against_rest(x) for x in ([positive] if classes == 2 else range(classes))], 0
    )
    names = ("sensitivity", "specificity", "npv", "average_precision", "brier")
    assert [found[name] for name in names] == pytest.approx(expected)
    loss = metrics.log_loss(truth, prediction.probabilities, **weighted)
    assert found["log_loss"] == pytest.approx(loss)


@settings(max_examples=15)
@given(st.floats(0.2, 3), st.floats(-3, 3), st.integers(0, 1000))
def test_calibration_equals_statsmodels(stretch, shift, seed):
    rng = np.random.default_rng(seed)
    odds, weights = rng.uniform(-3, 3, 80), rng.uniform(0.5, 3, 80)
    truth, scores = (rng.random(80) < expit(odds)).astype(np.int64), expit(stretch * odds + shift)
    model = {"family": sm.families.Binomial(), "freq_weights": weights}
    slope = sm.GLM(truth, sm.add_constant(logit(scores)), **model).fit().params[1]
    (intercept,) = sm.GLM(truth, np.ones(80), offset=logit(scores), **model).fit().params
    names = ("calibration_slope", "calibration_intercept", "observed_over_expected")
    expected = [slope, intercept, np.average(truth, 0, weights) / np.average(scores, 0, weights)]
    found = assess(truth, of_scores(scores), weights, 1, names)
    assert list(found.values()) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("truth", "scores", "undefined"),
    [
        ([0, 0, 1, 1], [0, 0.2, 0.7, 1], {"calibration_slope"}),
        ([0, 0, 1, 1], [0.6] * 4, {"calibration_slope", "npv"}),
    ],
)
def test_a_figure_that_does_not_exist_is_not_made_up(truth, scores, undefined):
    found = assess(np.array(truth), of_scores(np.array(scores)), np.ones(4), 1)
    assert {name for name, value in found.items() if np.isnan(value)} == undefined


@settings(max_examples=10)
@given(st.integers(2, 4), st.integers(0, 1000))
def test_a_resample_scores_as_its_repeated_rows_would(classes, seed):
    truth, prediction, _ = drawn(classes, seed, rows=12)
    draws = np.random.default_rng(seed).multinomial(12, np.full(12, 1 / 12), 4)
    matrix = confusion_matrix(truth, prediction, 1.0 * draws)
    counts = Counts(matrix, 1, truth, prediction.probabilities, 1.0 * draws)
    together = figures_of(counts, counts.actual > 0, FIGURES)
    for at, times in enumerate(draws):
        rows = np.repeat(np.arange(12), times)
        part = Prediction(prediction.probabilities[rows], prediction.classes[rows])
        alone = assess(truth[rows], part, np.ones(12), 1)
        expected = pytest.approx(alone, abs=1e-6, nan_ok=True)
        assert {name: values[at] for name, values in together.items()} == expected


def coverage(visits, studies, grouped=True, patients=120):
    """Of the true AUC and sensitivity, where a patient's visits are much alike."""
    rng, groups = np.random.default_rng(visits), np.repeat(np.arange(patients), visits)
    true, hits = {"auc": ndtr(1.2 / np.sqrt(2)), "sensitivity": ndtr(0.8)}, []
    for _ in range(studies):
        truth = (rng.random(patients) < 0.35).astype(np.int64)[groups]
        noise = 0.8 * rng.normal(size=patients)[groups] + 0.6 * rng.normal(size=len(groups))
        scores = expit(1.2 * truth + noise - 0.4)
        found = interval_of(true, truth, scores, groups if grouped else None)
        hits.append([found[name][0] <= value <= found[name][1] for name, value in true.items()])
    return np.mean(hits, axis=0)


@pytest.mark.parametrize("visits", [1, 4])
def test_intervals_cover_the_truth_95_times_in_100(visits):
    assert coverage(visits, studies=250) == pytest.approx([0.95, 0.95], abs=0.035)


def test_ignoring_repeated_visits_would_not():
    assert coverage(4, studies=50, grouped=False).max() < 0.9


@pytest.mark.parametrize("hits", [20, 17, 10])
def test_a_share_s_interval_is_near_jeffreys_even_with_no_miss(hits):
    scores = np.where(np.arange(100) < hits, 0.9, 0.1)
    found = interval_of(["sensitivity"], (np.arange(100) < 20) * 1, scores, resamples=4000)
    expected = proportion_confint(hits, 20, method="jeffreys")
    assert found["sensitivity"] == pytest.approx(expected, abs=0.03)
