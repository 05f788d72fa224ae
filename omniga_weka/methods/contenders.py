"""The contenders of `omniga compare`, and the one tuning of thresholds that they all get.

The cv protocol calibrates its out-of-fold probabilities and tunes thresholds on them. Every other
contender is cross-validated on as many inner folds, and its probabilities go the same way. If the
method is given a sensitivity, a specificity or a threshold, so are all the learners.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import clone

from omniga_weka.assess.comparison import Comparison, Contender, cross_validate, results_of, step_of
from omniga_weka.core.coding.training import Training, prepare
from omniga_weka.core.model import Prediction, Progress
from omniga_weka.core.operating_point import decide, threshold_for
from omniga_weka.core.scores import score
from omniga_weka.core.splits import cross_validation_rows, outer_splits
from omniga_weka.core.table import Floats, Ints
from omniga_weka.core.thresholds import tuned_classes
from omniga_weka.engine.engine import Engine, Resources
from omniga_weka.engine.versions import versions
from omniga_weka.methods import METHODS
from omniga_weka.methods.base import TableClassifier
from omniga_weka.methods.omniga.settings import load_settings
from omniga_weka.methods.refitting import class_shares, whole_or_nothing
from omniga_weka.methods.tuned.estimator import TunedWekaClassifier
from omniga_weka.methods.tuned.search import cross_fit

# Given inner folds too: out-of-fold probabilities, and those of the new rows after a fit to all.
CrossFit: TypeAlias = Callable[[Training, list[Ints], Floats, Progress], tuple[Floats, Floats]]

CONSTANT = "constant"
_LEARNERS = ("MultilayerPerceptron", "RandomForest", "Logistic", "J48")


def compare(
    estimator: TableClassifier,
    X: Any,
    y: Any = None,
    *,
    folds: int = 5,
    repeats: int = 1,
    metric: str = "f1",
    seed: int = 0,
    progress: Progress = lambda done, total: None,
    **resources: Any,
) -> Comparison:
    """What `omniga compare --json` prints: cross-validation beside four tuned Weka learners.

    For weights, groups and the like, pass what `prepare` makes of them as `X`. `resources` are
    the baselines' `n_jobs` and `cache`. The result also has the method's out-of-fold
    `predictions()`, and `write_report` takes it in place of a model.
    """
    positive = getattr(estimator, "positive", None)
    training = X if isinstance(X, Training) else prepare(X, y, positive=positive).announced()
    estimator.aim(training.table.schema)  # Refuses a bad one before any work.
    splits = outer_splits(training.table, folds, repeats, seed)
    contenders = contenders_for(estimator, metric, seed, **resources)
    predictions = cross_validate(contenders, training, splits, progress)
    folds, method = len(splits) // repeats, estimator.method
    results = results_of(training.table, splits, predictions, method, metric, folds)
    found = Comparison(metric=metric, folds=folds, repeats=repeats, seed=seed, results=results)
    found.title, found.versions = METHODS[method].title, versions()
    found.parameters = estimator.saved_parameters(estimator.draw_seed())
    found.table, found.splits, found.held_out = training.table, splits, predictions[method]
    return found


def contenders_for(
    estimator: TableClassifier, metric: str, seed: int, **resources: Any
) -> dict[str, Contender]:
    """The method, the four baselines and the best constant guess."""
    tuned = partial(_tuned, metric, seed, estimator)
    method: Contender = partial(tuned, partial(_cross_fit_method, estimator))
    if estimator.tunes_threshold():
        method = partial(_predict, clone(estimator).set_params(metric=metric))
    baseline = partial(TunedWekaClassifier, metric=metric, random_state=seed, **resources)
    return {
        estimator.method: method,
        **{
            name: partial(tuned, partial(_cross_fit_baseline, baseline(learner=name)))
            for name in _LEARNERS
        },
        CONSTANT: partial(_best_constant, metric),
    }


def _tuned(
    metric: str,
    seed: int,
    estimator: TableClassifier,
    cross_fitted: CrossFit,
    training: Training,
    new: Floats,
    progress: Progress,
) -> Prediction:
    table, settings = training.table, getattr(estimator, "settings", None)
    count = load_settings("cv", settings, len(table), len(table.schema.two_class_schemas())).folds
    folds = cross_validation_rows(table, count, seed)
    out_of_fold, probabilities = cross_fitted(training, folds, new, progress)
    if aim := estimator.aim(table.schema):
        return decide(table.schema, probabilities, threshold_for(aim, table, out_of_fold))
    return Prediction(probabilities, tuned_classes(table, out_of_fold, probabilities, metric))


def _cross_fit_method(
    estimator: TableClassifier,
    training: Training,
    folds: list[Ints],
    new: Floats,
    progress: Progress,
) -> tuple[Floats, Floats]:
    table, seed = training.table, estimator.draw_seed()
    out_of_fold = estimator.cross_fit(table, folds, seed, step_of(progress, 0, 2))
    return out_of_fold, estimator.refit(seed, table, new, step_of(progress, 1, 2))


def _cross_fit_baseline(
    baseline: TunedWekaClassifier, training: Training, folds: list[Ints], new: Floats, _: Progress
) -> tuple[Floats, Floats]:
    table = training.table
    baseline = clone(baseline).set_params(tune_threshold=len(table.schema.labels) == 2)
    winner = baseline.fit(training).model_.winner
    cache = None if baseline.cache is None else Path(baseline.cache)
    settings = load_settings("paper", None, len(table), problems=1)
    with Engine(Resources(baseline.worker_count(), cache=cache)) as engine:
        return engine.run(cross_fit(engine, table, folds, new, winner, settings))


def _best_constant(metric: str, training: Training, new: Floats, _: Progress) -> Prediction:
    """The one label that scores best on the training rows, and of equals the commonest."""
    table, shares = training.table, class_shares(training.table)

    def always(label: int, rows: int) -> Prediction:
        return Prediction(np.broadcast_to(shares, (rows, len(shares))), np.full(rows, label))

    def merit(label: int) -> tuple[float, float]:
        guess, suited = always(label, len(table)), "f1" if metric == "auc" else metric
        found = score(suited, table.classes, guess, table.weights, table.schema.positive)
        return round(found, 9), shares[label]

    return always(max(range(len(shares)), key=merit), len(new))


def _predict(
    estimator: TableClassifier, training: Training, new: Floats, progress: Progress
) -> Prediction:
    estimator = clone(estimator).watched(progress)
    with whole_or_nothing():
        estimator.fit(training)
    return estimator.fitted_.predict(new)
