"""The whole report."""

import json
import os
from pathlib import PurePath
from typing import Any

from omniga_weka.assess import importance
from omniga_weka.assess.performance import measure
from omniga_weka.core.atomic import atomic_write
from omniga_weka.core.errors import InputError
from omniga_weka.core.fitted import fitted_of
from omniga_weka.core.metrics import METRICS
from omniga_weka.render import charts
from omniga_weka.render.html import render


def write_report(
    estimator: Any,
    path: str | os.PathLike[str],
    X: Any = None,
    y: Any = None,
    sample_weight: Any = None,
) -> None:
    """Write one HTML file about a fitted estimator. It needs no network and holds no data row.

    Parameters
    ----------
    estimator : any fitted classifier of this package, or its `fitted_`
    path : path
        The file to write.
    X, y, sample_weight : optional
        Labelled rows that the estimator has not seen, on which to measure it.
    """
    fitted = fitted_of(estimator)
    if (X is None) != (y is None):
        raise InputError("write_report needs both X and y, or neither")
    page = render(
        "report.html",
        fitted=fitted,
        schema=fitted.schema,
        settings={name: _setting(name, value) for name, value in fitted.parameters.items()},
        view=fitted.model.view(),
        performance=None if X is None else measure(fitted, fitted.labelled(X, y, sample_weight)),
        charts=charts,
        metrics=METRICS,
        repeats=importance.REPEATS,
    )
    with atomic_write(path) as file:
        file.write(page.encode(errors="backslashreplace"))


def _setting(name: str, value: Any) -> str:
    if not isinstance(value, str):
        return "not set" if value is None else json.dumps(value, ensure_ascii=False)
    # A report is published, and the folders of its author's machine are no part of it.
    return PurePath(value).name if name == "settings" else value
