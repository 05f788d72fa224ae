"""The contenders of `omniga compare`, and the one tuning of thresholds that they all get.

The cv protocol calibrates its out-of-fold probabilities and tunes thresholds on them. Every other
contender is cross-validated on as many inner folds, and its probabilities go the same way.
"""

import signal
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import clone

from omniga_weka.assess.comparison import Contender, cross_validate, results_of
from omniga_weka.core.coding.training import Training, prepare
from omniga_weka.core.model import Prediction, Progress
from omniga_weka.core.scores import score
from omniga_weka.core.splits import cross_validation_rows, other_rows, outer_splits
from omniga_weka.core.table import Floats, Ints, Table
from omniga_weka.core.thresholds import tuned_classes
from omniga_weka.engine.engine import Engine, Resources
from omniga_weka.methods.base import TableClassifier
from omniga_weka.methods.omniga.settings import SettingsSource, load_settings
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
) -> dict[str, Any]:
    """What `omniga compare --json` prints: cross-validation beside four tuned Weka learners.

    For weights, groups and the like, pass what `prepare` makes of them as `X`. `resources` are
    the baselines' `n_jobs` and `cache`.
    """
    positive = getattr(estimator, "positive", None)
    training = X if isinstance(X, Training) else prepare(X, y, positive=positive).announced()
    splits = outer_splits(training.table, folds, repeats, seed)
    contenders = contenders_for(estimator, metric, seed, **resources)
    scores, folds = cross_validate(contenders, training, splits, progress), len(splits) // repeats
    results = results_of(scores, estimator.method, metric, folds)
    return {"metric": metric, "folds": folds, "repeats": repeats, "seed": seed, "results": results}


def contenders_for(
    estimator: TableClassifier, metric: str, seed: int, **resources: Any
) -> dict[str, Contender]:
    """The method, the four baselines and the best constant guess."""
    tuned = partial(_tuned, metric, seed, getattr(estimator, "settings", None))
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
    settings: SettingsSource,
    cross_fitted: CrossFit,
    training: Training,
    new: Floats,
    progress: Progress,
) -> Prediction:
    table = training.table
    count = load_settings("cv", settings, len(table), len(table.schema.two_class_schemas())).folds
    folds = cross_validation_rows(table, count, seed)
    out_of_fold, probabilities = cross_fitted(training, folds, new, progress)
    return Prediction(probabilities, tuned_classes(table, out_of_fold, probabilities, metric))


def _cross_fit_method(
    estimator: TableClassifier,
    training: Training,
    folds: list[Ints],
    new: Floats,
    progress: Progress,
) -> tuple[Floats, Floats]:
    """A fold that leaves a class too few rows to train on gets the classes' shares."""
    table, count = training.table, len(training.table.schema.labels)

    def advance(fit: int, done: int, total: int) -> None:
        progress(fit * total + done, (len(folds) + 1) * total)

    out_of_fold = np.tile(_class_shares(table), (len(table), 1))
    for fit, rows in enumerate(folds):
        kept = replace(training, table=table.take(other_rows(table, rows)))
        if np.bincount(kept.table.classes, minlength=count).min() >= estimator.least_class_rows:
            prediction = _predict(estimator, kept, table.values[rows], partial(advance, fit))
            out_of_fold[rows] = prediction.probabilities
    last = _predict(estimator, training, new, partial(advance, len(folds)))
    return out_of_fold, last.probabilities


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


def _class_shares(table: Table) -> Floats:
    return np.asarray(np.bincount(table.classes, table.weights) / table.weights.sum())


def _best_constant(metric: str, training: Training, new: Floats, _: Progress) -> Prediction:
    """The one label that scores best on the training rows, and of equals the commonest."""
    table, shares = training.table, _class_shares(training.table)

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
    """`fit` answers Ctrl-C with its best model so far, which is not the method's result."""
    estimator, pressed = clone(estimator).watched(progress), []

    def on_ctrl_c(*_: object) -> None:
        pressed.append(True)
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, on_ctrl_c)
    try:
        estimator.fit(training)
    finally:
        signal.signal(signal.SIGINT, before)
    if pressed:
        raise KeyboardInterrupt
    return estimator.fitted_.predict(new)
