"""Each contender trains on some rows, and gives labels and probabilities for others."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from omniga_weka import OmniGAClassifier, TunedWekaClassifier, WekaClassifier

AUTOGLUON_SECONDS = 60
FLAML_SECONDS = 15
PAPER_LEARNERS = ("MultilayerPerceptron", "RandomForest", "Logistic", "J48")
_OTHER_LEARNERS = ("NaiveBayes", "RandomCommittee", "LogitBoost", "RotationForest")
_ADDONS = ("smote", "es", "dl", "regimes")


@dataclass(frozen=True)
class Job:
    """Labels are 1 for the smaller class. `autogluon_seconds` is its time on this split."""

    features: pd.DataFrame
    labels: "pd.Series[int]"
    seed: int
    cores: int
    autogluon_seconds: float | None
    cache: str


# Importing and building are not timed. The function that comes back trains, and is.
Contender: TypeAlias = Callable[[Job], Callable[[], Any]]


def _ours(model: Any, job: Job) -> Callable[[], Any]:
    return partial(model.fit, job.features, job.labels, keep=list(job.features.columns))


def _omniga(job: Job, **parameters: Any) -> Callable[[], Any]:
    model = OmniGAClassifier(positive=1, n_jobs=job.cores, random_state=job.seed, **parameters)
    return _ours(model, job)


def _variant(**settings: Any) -> Contender:
    return lambda job: _omniga(job, settings={"cv": settings}, cache=job.cache)


def _hurried(share: float, job: Job) -> Callable[[], Any]:
    if job.autogluon_seconds is None:
        raise LookupError("its time limit needs AutoGluon's result first")
    return _omniga(job, time_limit=share * job.autogluon_seconds)


def _tuned_weka(learner: str, job: Job) -> Callable[[], Any]:
    model = TunedWekaClassifier(learner, positive=1, n_jobs=job.cores, random_state=job.seed)
    return _ours(model, job)


def _with_threshold(model: Any, job: Job) -> Callable[[], Any]:
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    nominal = make_column_selector(dtype_include="category")
    known = make_column_transformer(
        (encoder, nominal),
        ("drop", job.features.columns[job.features.isna().all()].tolist()),
        remainder="passthrough",
    )
    folds = StratifiedKFold(5, shuffle=True, random_state=job.seed)
    tuned = TunedThresholdClassifierCV(make_pipeline(known, model), scoring="f1", cv=folds)
    return partial(tuned.fit, job.features, job.labels)


def _forest(job: Job) -> Callable[[], Any]:
    model = RandomForestClassifier(300, n_jobs=job.cores, random_state=job.seed)
    return _with_threshold(model, job)


def _boosting(job: Job) -> Callable[[], Any]:
    leaf = min(20, len(job.labels) // 10)  # The default, 20, allows no split on 40 rows.
    model = HistGradientBoostingClassifier(min_samples_leaf=leaf, random_state=job.seed)
    return _with_threshold(model, job)


def _flaml(job: Job) -> Callable[[], Any]:
    from flaml import AutoML

    model = AutoML(
        metric="f1", time_budget=FLAML_SECONDS, n_jobs=job.cores, seed=job.seed, verbose=0
    )

    def fit() -> Any:
        model.fit(job.features, job.labels, task="classification")
        return model

    return fit


def _autogluon(job: Job) -> Callable[[], Any]:
    from autogluon.tabular import TabularPredictor

    folder = tempfile.TemporaryDirectory()
    model = TabularPredictor("_label", "binary", "f1", path=folder.name, verbosity=0)
    model.folder = folder  # Its files last as long as it does.
    return partial(
        model.fit,
        job.features.assign(_label=job.labels),
        time_limit=AUTOGLUON_SECONDS,
        num_bag_folds=5,
        num_cpus=job.cores,
        calibrate_decision_threshold=True,
    )


ABLATIONS: dict[str, Contender] = {
    "cv-single-nodes": _variant(depth=1),
    "cv-paper-learners": _variant(learners={name: {"enabled": False} for name in _OTHER_LEARNERS}),
    "cv-random-search": _variant(random_search=True),
    "cv-first-generation": _variant(generations=0),
    **{f"cv-no-{off}": _variant(addons=[on for on in _ADDONS if on != off]) for off in _ADDONS},
}
CONTENDERS: dict[str, Contender] = {
    "autogluon": _autogluon,
    "flaml": _flaml,
    "sklearn-forest": _forest,
    "sklearn-boosting": _boosting,
    "weka-forest": lambda job: _ours(WekaClassifier("weka.classifiers.trees.RandomForest"), job),
    **{f"tuned-{name}": partial(_tuned_weka, name) for name in PAPER_LEARNERS},
    "cv": _omniga,
    "cv-quarter": partial(_hurried, 1 / 4),
    "cv-tenth": partial(_hurried, 1 / 10),
    "paper": partial(_omniga, protocol="paper"),
    **ABLATIONS,
}
