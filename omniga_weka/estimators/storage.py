"""Estimators to model files and back."""

import json
import os
from typing import Any

import numpy as np

import omniga_weka
from omniga_weka.data.errors import InputError, WekaError
from omniga_weka.data.notices import warn
from omniga_weka.estimators.base import TableClassifier
from omniga_weka.files.model_file import SavedModel, read_model, reporting_damage, write_model

_CLASS_NAMES = {
    "omniga": "OmniGAClassifier",
    "nldt": "NLDTClassifier",
    "ccea": "CCEAClassifier",
    "weka": "WekaClassifier",
    "tuned": "TunedWekaClassifier",
}
# These say where and how a model was trained, never which model came out.
_MACHINE_PARAMETERS = {"cache", "keep_finalists", "n_jobs", "progress", "reuse", "scheduler"}


def estimator_class(method: str) -> type[TableClassifier]:
    found: type[TableClassifier] = getattr(omniga_weka, _CLASS_NAMES[method])
    return found


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def to_saved(estimator: TableClassifier) -> SavedModel:
    parameters = {
        name: estimator.seed_ if name == "random_state" else value
        for name, value in estimator.get_params(deep=False).items()
        if name not in _MACHINE_PARAMETERS
    }
    if isinstance(parameters.get("settings"), str | os.PathLike):
        del parameters["settings"]  # A path means nothing on another machine.
    return SavedModel(
        estimator._method,
        estimator.versions_,
        estimator.seed_,
        # Strict JSON has no infinity, and an infinite limit is no limit.
        json.loads(json.dumps(parameters, default=_plain), parse_constant=lambda _: None),
        estimator.schema_,
        estimator.layout_,
        estimator.classes_,
        estimator.model_.to_data(),
    )


def save(estimator: TableClassifier, path: str | os.PathLike[str]) -> None:
    if getattr(estimator.model_, "holds_rows", False):
        warn(f"this learner needs its training rows, so whoever gets {path} can read them")
    write_model(to_saved(estimator), path)


def load(path: str | os.PathLike[str]) -> TableClassifier:
    """Open a model file, as the fitted estimator that was saved."""
    saved = read_model(path)
    with reporting_damage(path):
        if saved.method not in _CLASS_NAMES:
            raise InputError(f"{path} uses the method {saved.method!r}; upgrade omniga-weka")
    kind = estimator_class(saved.method)
    known = kind().get_params(deep=False)
    estimator = kind(**{name: saved.parameters[name] for name in known if name in saved.parameters})
    with reporting_damage(path):
        model = kind._model_type.from_data(saved.schema, saved.data)
    if saved.data.blobs:
        from omniga_weka.engine.single import check_blobs

        try:
            check_blobs(saved.data.blobs)
        except WekaError as error:
            raise WekaError(f"{path}: {error}") from error
    estimator.seed_, estimator.versions_ = saved.seed, saved.versions
    return estimator._adopt(model, saved.schema, saved.layout, saved.classes)
