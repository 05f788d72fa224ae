"""The whole report."""

import json
import os
from pathlib import PurePath
from typing import Any

from omniga_weka.assess import cohort, effects, importance
from omniga_weka.assess.comparison import Comparison
from omniga_weka.assess.figures import titles
from omniga_weka.assess.performance import measure, measure_out_of_fold
from omniga_weka.core.atomic import atomic_write
from omniga_weka.core.errors import InputError
from omniga_weka.core.fitted import Fitted, fitted_of
from omniga_weka.core.operating_point import KINDS
from omniga_weka.core.table import Schema
from omniga_weka.render import charts
from omniga_weka.render.html import render


def write_report(
    estimator: Any,
    path: str | os.PathLike[str],
    X: Any = None,
    y: Any = None,
    sample_weight: Any = None,
    groups: Any = None,
    *,
    threshold: float | None = None,
    data_name: str = "",
) -> None:
    """Write one HTML file about a fitted estimator. It needs no network and holds no data row.

    Parameters
    ----------
    estimator : any fitted classifier of this package, its `fitted_`, or what `compare` returned
    path : path
        The file to write.
    X, y, sample_weight, groups, threshold : optional
        Labelled rows that the estimator has not seen, on which to measure it as `evaluate` does.
    data_name : str, optional
        What the page calls those rows, such as their file's name.
    """
    if (X is None) != (y is None):
        raise InputError("write_report needs both X and y, or neither")
    if isinstance(estimator, Comparison):
        if X is not None or threshold is not None:
            raise InputError("a comparison brings its own rows and thresholds")
        page = _page(
            "comparison.html",
            estimator.table.schema,
            data_name,
            estimator.parameters,
            versions=estimator.versions,
            comparison=estimator,
            performance=measure_out_of_fold(estimator),
        )
    else:
        fitted = fitted_of(estimator).with_threshold(threshold)
        table = None if X is None else fitted.labelled(X, y, sample_weight, groups)
        page = _page(
            "report.html",
            fitted.schema,
            data_name,
            _settings(fitted),
            versions=fitted.versions,
            fitted=fitted,
            view=fitted.view(),
            performance=None if table is None else measure(fitted, table),
        )
    with atomic_write(path) as file:
        file.write(page.encode(errors="backslashreplace"))


def _page(
    template: str, schema: Schema, data_name: str, settings: dict[str, Any], **values: Any
) -> str:
    return render(
        template,
        schema=schema,
        two_classes=len(schema.labels) == 2,
        positive=schema.labels[schema.positive],
        data_name=data_name,
        settings={name: _setting(name, x) for name, x in settings.items() if x not in (None, "")},
        titles=titles(len(schema.labels)),
        class_titles=titles(2),
        charts=charts,
        repeats=importance.REPEATS,
        effect_rows=effects.ROWS,
        fewest_rows=cohort.FEWEST_ROWS,
        **values,
    )


def _settings(fitted: Fitted) -> dict[str, Any]:
    """The parameters, with the values that training used in place of None."""
    schema, defaults = fitted.schema, dict(fitted.about.defaults)
    if len(schema.labels) == 2:
        defaults["positive"] = schema.labels[schema.positive]
    used = {
        name: defaults.get(name) if value is None else value
        for name, value in fitted.parameters.items()
    }
    if fitted.operating_point:  # The one in force may have replaced that of training.
        used = {name: x for name, x in used.items() if name not in KINDS or isinstance(x, str)}
        used[fitted.operating_point.aim.kind] = fitted.operating_point.aim.value
    return used


def _setting(name: str, value: Any) -> str:
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    # A report is published, and the folders of its author's machine are no part of it.
    return PurePath(value).name if name == "settings" else value
