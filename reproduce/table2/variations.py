"""Variations on Table 2's experiment. Each gives a row of scores for every model that it trains."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from sklearn.model_selection import StratifiedKFold

from omniga_weka import gain_ratios
from omniga_weka.methods.omniga.settings import load_settings
from reproduce.table2.experiment import Record, Trial, grouped_thirds
from reproduce.table2.paper import BASELINES, KEPT_FEATURES

# Table 1's class ratios hint that the authors took these sets' larger class as the positive one.
_LARGER_CLASS_SETS = ("hs", "gc")
_FOLDS = 3


def _row(trial: Trial, name: str, model: Any) -> Record:
    validation_f1 = (
        model.validation_score_
        if name in BASELINES
        else model.search_["classes"][0].get("validation_score")
    )
    return {
        "split": trial.seed,
        "model": name,
        **trial.scores(model),
        "validation_f1": validation_f1,
    }


def _baselines(trial: Trial, **parameters: Any) -> Iterator[Record]:
    return (_row(trial, name, trial.baseline(name, **parameters)) for name in BASELINES)


def _with_finalists(trial: Trial) -> Iterator[Record]:
    yield from _baselines(trial)
    model = trial.omniga(keep_finalists=True)
    for name, each in {"OmniGA": model, **model.finalists_}.items():
        yield _row(trial, name, each)


def _cv_protocol(trial: Trial) -> Iterator[Record]:
    yield _row(trial, "OmniGA", trial.omniga("cv"))


def _changed(trial: Trial, **changes: object) -> Iterator[Record]:
    model = trial.omniga(settings=trial.setup.changed(**changes))
    yield _row(trial, "OmniGA", model) | {"scheme": model.search_["classes"][0]["scheme"]}


def _tenfold(trial: Trial) -> Iterator[Record]:
    """Ten times the trees: 2.5 times as many in a generation, and 4 times the generations."""
    usual = load_settings("paper", trial.setup.settings, len(trial.train), problems=1)
    population, generations = round(2.5 * usual.population), 4 * (usual.generations + 1) - 1
    return _changed(trial, population=population, generations=generations)


def _cross_validated(trial: Trial) -> Iterator[Record]:
    """One cross-validation, whatever the number of splits. A row's split is its fold."""
    if trial.seed:
        return
    folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=0)
    truth = trial.dataset.is_positive
    splits = grouped_thirds(trial.dataset, 0) or folds.split(truth, truth)
    for number, (train, test) in enumerate(splits):
        fold = replace(trial, train=train, test=test)
        for row in (*_baselines(fold), _row(fold, "OmniGA", fold.omniga())):
            yield row | {"split": number}


def _timed(trial: Trial) -> Iterator[Record]:
    """The first split again, with no node from an earlier fit."""
    if trial.seed:
        return
    fresh = replace(trial, setup=replace(trial.setup, cache=None))
    fits = {name: partial(fresh.baseline, name) for name in BASELINES} | {
        "OmniGA": partial(fresh.omniga)
    }
    for name, fit in fits.items():
        started = time.perf_counter()
        model = fit()
        seconds = round(time.perf_counter() - started, 2)
        yield _row(fresh, name, model) | {"seconds": seconds}


def _ranked_before_the_split(trial: Trial) -> Iterator[Record]:
    """This leaks the test rows' labels, on purpose."""
    dataset = trial.dataset
    if dataset.features.shape[1] > KEPT_FEATURES:
        merits = gain_ratios(dataset.features, dataset.labels, keep=list(dataset.features.columns))
        best = merits.nlargest(KEPT_FEATURES).index
        features = dataset.features.loc[:, dataset.features.columns.isin(best)]
        yield from _with_finalists(replace(trial, dataset=replace(dataset, features=features)))


def _larger_class_positive(trial: Trial) -> Iterator[Record]:
    dataset = trial.dataset
    if dataset.entry.key in _LARGER_CLASS_SETS:
        larger = str(dataset.labels[~dataset.is_positive].iloc[0])
        yield from _with_finalists(replace(trial, dataset=replace(dataset, positive=larger)))


VARIATIONS: dict[str, Callable[[Trial], Iterator[Record]]] = {
    "finalists": _with_finalists,
    "cv": _cv_protocol,
    "folds": _cross_validated,
    "times": _timed,
    "ranked-first": _ranked_before_the_split,
    "larger-class": _larger_class_positive,
    "tuned-threshold": partial(_baselines, tune_threshold=True),
    "ties": partial(_changed, ensembles_win_ties=True),
    "refit": partial(_changed, refit=True),
    "tenfold": _tenfold,
}
