"""The two calls of Weka's OmniGA classifier: `build` a model, and `score` rows with it."""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
import pandas as pd
from cachetools import LRUCache

from omniga_weka import DataWarning, InputError, TableClassifier, load
from omniga_weka.cli import methods, options
from omniga_weka.core.names import listing, match
from omniga_weka.core.notices import warn
from omniga_weka.core.table import Floats
from omniga_weka.io import messages
from omniga_weka.io.messages import Field

_NOTHING_TO_LEARN = (
    "OmniGA needs an attribute besides the class, and two classes with enough rows.\n"
    "This data has less, so ZeroR answers instead."
)

# Bagging and the like ask each of their models in turn.
_open: LRUCache[bytes, TableClassifier] = LRUCache(64)


@click.command(add_help_option=False)
@options.roles
@options.search
@options.option("--model FILE", "A model file to use instead of training.", type=options.FILE)
def _parse(roles: options.Roles, search: options.MethodOptions, model: Path | None) -> None:
    if roles.target or roles.nominal:
        raise InputError("target and nominal do not apply in Weka, which declares both itself")
    if roles.group and roles.no_group:
        raise InputError("give group or no-group, not both")
    click.get_current_context().obj += [roles, search, model]


def build(key: bytes, words: bytes, features: bytes, target: bytes, weights: bytes) -> list[Field]:
    """The model's text and file. The file is empty if there is nothing to learn."""
    _parse.main(messages.texts(words), standalone_mode=False, obj=(parsed := list[Any]()))
    roles, search, model = parsed
    X, (name, labels) = messages.frame(features), messages.column(target)
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", DataWarning)
        if model:
            estimator: TableClassifier | None = _load(model, X, list(labels.categories))
        else:
            y = pd.Series(labels, name=name)
            estimator = _train(roles, search, X, y, messages.doubles(weights))
        if estimator is None:
            return [_NOTHING_TO_LEARN, b""]
        with TemporaryDirectory() as folder:
            estimator.save(path := Path(folder, "model"))
            file = path.read_bytes()
    _open[key] = estimator
    lines = dict.fromkeys(f"\nNote: {note.message}" for note in notes)
    return [f"{estimator}\n{''.join(lines)}".strip(), file]


def score(key: bytes, file: bytes, jobs: bytes, features: bytes, target: bytes) -> list[Field]:
    """Each row's probabilities and choice, among Weka's labels. No fields ask for the file."""
    if key not in _open:
        if not file:
            return []
        with TemporaryDirectory() as folder:
            (path := Path(folder, "model")).write_bytes(file)
            _open[key] = load(path)
    estimator, declared = _open[key], list(messages.column(target)[1].categories)
    if "n_jobs" in estimator.get_params(deep=False):
        estimator.set_params(n_jobs=int(jobs or -1))
    fitted, places = estimator.fitted_, _places(estimator, declared)
    prediction = fitted.predict(fitted.encode(messages.frame(features)))
    scores = np.zeros((len(prediction.classes), len(declared) + 1))
    scores[:, places] = prediction.probabilities
    scores[:, -1] = np.array(places)[prediction.classes]
    return [scores]


def _train(
    roles: options.Roles,
    search: options.MethodOptions,
    X: pd.DataFrame,
    y: pd.Series,
    weights: Floats,
) -> TableClassifier | None:
    estimator = methods.build(search)
    if "positive" in estimator.get_params(deep=False):
        estimator.set_params(positive=roles.positive)
    # Weka's folds and samples can leave a class one row, which must not end a whole experiment.
    counts = y[weights != 0].value_counts()
    enough = counts >= estimator.least_class_rows
    if X.empty or enough.sum() < 2:
        return None
    if rare := list(counts.index[~enough & (counts > 0)]):
        warn(f"left out {listing(rare)}, and never predicts it: too few rows to learn from")
        weights = np.where(y.isin(rare), 0, weights)
    groups = False if roles.no_group else roles.group
    return estimator.fit(X, y, weights, groups, ids=roles.ids, keep=roles.keep, drop=roles.drop)


def _load(path: Path, X: pd.DataFrame, declared: list[str]) -> TableClassifier:
    estimator = load(path)
    _places(estimator, declared)
    if len(X):
        estimator.fitted_.encode(X)  # Refuses data that lacks one of its columns.
    warn(
        f"this model comes from {path.name}, and was not trained here. An evaluation, even a"
        " cross-validation, is fair only on rows that it has not seen"
    )
    return estimator


def _places(estimator: TableClassifier, declared: list[str]) -> list[int]:
    """Where Weka has each of the model's labels. It may declare more."""
    labels = estimator.schema_.labels
    places = [at for at in match(labels, declared) if at is not None]
    if len(set(places)) < len(labels):
        raise InputError(
            f"the model predicts {listing(labels)}, but the class attribute has {listing(declared)}"
        )
    return places
