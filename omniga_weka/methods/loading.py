"""From a method's name, or from a model file, to an estimator."""

import os
from pkgutil import resolve_name
from typing import Any

import numpy as np

from omniga_weka.core import model_file
from omniga_weka.core.errors import InputError, WekaError
from omniga_weka.core.fitted import Fitted
from omniga_weka.core.layout import Layout
from omniga_weka.core.names import spell
from omniga_weka.core.operating_point import OperatingPoint
from omniga_weka.core.records import from_plain
from omniga_weka.engine.nodes import check_blobs
from omniga_weka.methods import METHODS
from omniga_weka.methods.base import TableClassifier

_LABEL_TYPES = {"O": object, "U": str, "b": bool, "i": np.int64, "u": np.uint64, "f": np.float64}


def estimator_for(method: str) -> TableClassifier:
    """A method's estimator, with its defaults."""
    estimator: TableClassifier = resolve_name(METHODS[method].estimator)()
    return estimator


def load(path: str | os.PathLike[str]) -> TableClassifier:
    """Open a model file, as the fitted estimator that was saved."""
    manifest, blobs = model_file.read(path)
    with model_file.reporting_damage(path):
        if (method := manifest["method"]) not in METHODS:
            raise InputError(f"{path} uses the method {method!r}; upgrade omniga-weka")
        estimator, parameters = estimator_for(method), dict(manifest["parameters"])
        known = estimator.get_params(deep=False).keys() & parameters.keys()
        estimator.set_params(**{name: parameters[name] for name in known})
        saved = manifest["model"] | {"schema": manifest["schema"]}
        model = from_plain(saved, estimator.type_of(saved), blobs)
        layout, schema = from_plain(manifest["layout"], Layout), model.schema
        given, asked = manifest["classes"], manifest.get("operating_point")
        point = None if asked is None else from_plain(asked, OperatingPoint)
        classes: Any = np.array(given["values"], dtype=_LABEL_TYPES[given["kind"]])
        if not (
            sorted(map(spell, classes)) == sorted(schema.labels)
            and schema.positive in range(len(schema.labels))
            and (point is None or len(schema.labels) == 2)
            and {column.name for column in schema.columns} <= set(layout.names)
        ):
            raise ValueError("the manifest contradicts itself")
        origin = (method, dict(manifest["versions"]), manifest["seed"], parameters)
    try:
        check_blobs(blobs)
    except WekaError as error:
        raise WekaError(f"{path}: {error}") from error
    return estimator.adopt(Fitted(*origin, layout, classes, model, point))
