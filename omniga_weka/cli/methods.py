"""From the search options to an estimator."""

import tomllib
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

from omniga_weka import TableClassifier
from omniga_weka.cli.options import MethodOptions
from omniga_weka.core.errors import InputError
from omniga_weka.core.names import listing
from omniga_weka.methods.loading import estimator_for

_PARAMETERS = {"seed": "random_state", "jobs": "n_jobs"}
_FLAGS = {"classname": "--classifier", "max_terms": "--terms"}


def build(search: MethodOptions, optional: Collection[str] = ()) -> TableClassifier:
    """The method's estimator. An option that it would ignore is an error, unless `optional`."""
    estimator = estimator_for(search.method)
    accepted = estimator.get_params(deep=False)
    given = {name: value for name, value in asdict(search).items() if value is not None}
    del given["method"]
    if search.jobs == 0:
        raise InputError("--jobs cannot be 0")
    if path := given.pop("settings", None):
        estimator.set_params(**_settings(path, set(accepted)))
    for name, value in given.items():
        if (parameter := _PARAMETERS.get(name, name)) in accepted:
            estimator.set_params(**{parameter: str(value) if isinstance(value, Path) else value})
        elif name not in ("jobs", *optional):
            flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
            raise InputError(f"{flag} does not apply to --method {search.method}")
    if search.jobs is None and "n_jobs" in accepted:
        estimator.set_params(n_jobs=-1)
    return estimator


def _settings(path: Path, parameters: set[str]) -> dict[str, Any]:
    """The parameters that a settings file gives: its content, so that the model records it."""
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read --settings {path}: {error}") from error
    if "settings" in parameters:
        return {"settings": settings}
    known = parameters - {"positive", "progress"}
    if unknown := sorted(settings.keys() - known):
        raise InputError(
            f"{path}: unknown setting {listing(unknown)}; there are {listing(sorted(known), 30)}"
        )
    return settings
