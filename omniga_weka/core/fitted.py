"""The trained thing: a model, with all that is needed to read rows for it and to save it."""

import os
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from omniga_weka.core import model_file
from omniga_weka.core.coding.frames import as_frame
from omniga_weka.core.coding.leaks import copied_rows, has_digest
from omniga_weka.core.coding.scoring import scoring_values
from omniga_weka.core.coding.training import labelled_table
from omniga_weka.core.errors import InputError
from omniga_weka.core.layout import Layout
from omniga_weka.core.model import Model, Prediction
from omniga_weka.core.names import find_columns, match
from omniga_weka.core.notices import warn
from omniga_weka.core.records import to_plain
from omniga_weka.core.table import Floats, Schema, Table


@dataclass(frozen=True, eq=False)
class Fitted:
    """An estimator's `fitted_`. `classes` are the labels as they were given, sorted.

    `title` names the method, and `workers` may share the scoring. Those two are not saved.
    """

    method: str
    versions: dict[str, str]
    seed: int
    parameters: dict[str, Any]
    layout: Layout
    classes: NDArray[Any]
    model: Model
    title: str = ""
    workers: int = 1

    @property
    def schema(self) -> Schema:
        return self.model.schema

    def encode(self, X: Any) -> Floats:
        """Rows coded as the training table was."""
        rows, expected = as_frame(X), len(self.layout.names)
        if not (rows.named and self.layout.named) and rows.frame.shape[1] != expected:
            raise InputError(
                f"X has {rows.frame.shape[1]} features, but {self.method} is expecting "
                f"{expected} features as input"
            )
        return scoring_values(rows, self.schema, self.layout)

    def labelled(self, X: Any, y: Any, weights: Any = None, groups: Any = None) -> Table:
        """Rows to evaluate the model on, grouped as the training rows were."""
        values, layout, frame = self.encode(X), self.layout, as_frame(X).frame
        if isinstance(groups, str):
            groups = frame[find_columns(groups, list(frame.columns))[0]]
        elif groups is None and layout.group:
            (place,) = match([layout.group], list(frame.columns))
            groups = None if place is None else frame.iloc[:, place]
        table = labelled_table(self.schema, values, y, weights, layout.missing, groups)
        copies = layout.copies_grouped and groups is None
        return replace(table, groups=copied_rows(table)) if copies else table

    def predict(self, values: Floats) -> Prediction:
        """Of encoded rows, with the classes in the order of `schema.labels`."""
        return self.model.predict_on(self.workers, values)

    def was_trained_on(self, table: Table) -> bool:
        return has_digest(table.values, self.layout.fingerprint)

    def summary(self) -> dict[str, Any]:
        return self.layout.summary(self.schema)

    def manifest(self, blobs: dict[str, bytes] | None = None) -> dict[str, Any]:
        """The JSON of the model file. `blobs` receives the rest."""
        blobs = {} if blobs is None else blobs
        model = to_plain(self.model, blobs)
        return {
            "format": model_file.FORMAT,
            "format_version": model_file.FORMAT_VERSION,
            **{key: getattr(self, key) for key in ("method", "versions", "seed", "parameters")},
            "schema": model.pop("schema"),
            "layout": to_plain(self.layout),
            "classes": {"kind": self.classes.dtype.kind, "values": self.classes.tolist()},
            "nodes": sorted(blobs),
            "model": model,
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        if self.model.reveals_rows():
            warn(f"this learner needs its training rows, so whoever gets {path} can read them")
        blobs: dict[str, bytes] = {}
        model_file.write(path, self.manifest(blobs), blobs)


def fitted_of(model: Any) -> Fitted:
    """Lets a function take an estimator, or its `fitted_`."""
    return model if isinstance(model, Fitted) else model.fitted_
