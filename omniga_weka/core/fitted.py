"""The trained thing: a model, with all that is needed to read rows for it and to save it."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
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
from omniga_weka.core.operating_point import OperatingPoint, aim_of, decide
from omniga_weka.core.records import to_plain
from omniga_weka.core.table import Floats, Ints, Schema, Table
from omniga_weka.core.view import Section, View, WekaFiles, threshold_file


@dataclass(frozen=True)
class About:
    """What a method says of one of its models.

    `account` completes "The model is ..." in a paper. `defaults` are the values that parameters
    took where they were None. `threshold` is the model's own, if one decides between two labels.
    """

    account: str = ""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    threshold: float | None = None


@dataclass(frozen=True, eq=False)
class Fitted:
    """An estimator's `fitted_`. `classes` are the labels as they were given, sorted.

    An `operating_point` overrules the model's own labels. `title` names the method, and `workers`
    may share the scoring. Those two and `about` are not saved.
    """

    method: str
    versions: dict[str, str]
    seed: int
    parameters: dict[str, Any]
    layout: Layout
    classes: NDArray[Any]
    model: Model
    operating_point: OperatingPoint | None = None
    title: str = ""
    about: About = field(default_factory=About)
    workers: int = 1

    @property
    def schema(self) -> Schema:
        return self.model.schema

    @property
    def threshold(self) -> float | None:
        """The one in force, or None if the model chooses its labels in another way."""
        return self.operating_point.threshold if self.operating_point else self.about.threshold

    def with_threshold(self, threshold: float | None) -> Self:
        """The same model, with its labels decided by `threshold` unless that is None."""
        aim = aim_of({"threshold": threshold}, self.schema)
        return replace(self, operating_point=OperatingPoint(aim, aim.value)) if aim else self

    def threshold_in_words(self) -> str:
        if self.threshold is None:
            return ""
        aim = self.operating_point.aim if self.operating_point else None
        origin = "tuned in training" if aim is None else "as given"
        if aim and aim.kind != "threshold":
            origin = f"set on out-of-fold scores for a {aim.kind} of {aim.value:g}"
        positive = self.schema.labels[self.schema.positive]
        return f"The threshold for {positive} is {self.threshold!r}, {origin}."

    def view(self) -> View:
        """The model's view, with the threshold in force."""
        view = self.model.view()
        if words := self.threshold_in_words():
            view = replace(view, sections=[Section(summary=[words]), *view.sections])
        if not (self.operating_point and (own_files := view.weka_files)):
            return view

        def weka_files(table: Table, seed: int) -> WekaFiles:
            yield from own_files(table, seed)
            yield threshold_file(self.schema, self.threshold)

        return replace(view, weka_files=weka_files)

    def asked(self, places: Iterable[int] | None = None) -> Schema:
        """The schema of some features: by default those that the model uses."""
        places = sorted(self.model.used_columns()) if places is None else places
        return replace(self.schema, columns=tuple(self.schema.columns[at] for at in places))

    def encode(self, X: Any, unused: bool = False) -> Floats:
        """Rows coded as the training table was.

        A feature that the model does not use is left missing, unless `unused` and `X` has it.
        """
        rows, expected = as_frame(X), len(self.layout.names)
        if not (rows.named and self.layout.named) and rows.frame.shape[1] != expected:
            raise InputError(
                f"X has {rows.frame.shape[1]} features, but {self.method} is expecting "
                f"{expected} features as input"
            )
        names, places = (
            [column.name for column in self.schema.columns],
            {*self.model.used_columns()},
        )
        if unused:
            by_name = rows.named and self.layout.named
            found = match(names, list(rows.frame.columns)) if by_name else range(len(names))
            places |= {at for at, place in enumerate(found) if place is not None}
        if len(places) == len(names):
            return scoring_values(rows, self.schema, self.layout)
        values = np.full((len(rows.frame), len(names)), np.nan)
        if kept := sorted(places):
            values[:, kept] = scoring_values(rows, self.asked(kept), self.layout)
        return values

    def labelled(self, X: Any, y: Any, weights: Any = None, groups: Any = None) -> Table:
        """Rows to evaluate the model on, by default grouped as the training rows were."""
        return self.labelled_rows(X, y, weights, groups)[0]

    def labelled_rows(self, X: Any, y: Any, weights: Any, groups: Any) -> tuple[Table, Ints]:
        """`labelled`, and the places in `X` of the rows that it kept."""
        values, layout = self.encode(X, unused=True), self.layout
        copies = layout.copies_grouped and groups is None
        if groups is None and layout.group:
            frame = as_frame(X).frame
            (place,) = match([layout.group], list(frame.columns))
            groups = None if place is None else frame.iloc[:, place]
        groups = None if groups is False else column_of(X, groups)
        places = np.arange(len(values), dtype=np.float64)
        table = labelled_table(self.schema, places, y, weights, layout.missing, groups)
        rows = table.values.astype(np.int64)
        table = replace(table, values=values[rows])
        return replace(table, groups=copied_rows(table)) if copies else table, rows

    def predict(self, values: Floats) -> Prediction:
        """Of encoded rows, with the classes in the order of `schema.labels`."""
        prediction = self.model.predict_on(self.workers, values)
        if self.operating_point is None:
            return prediction
        return decide(self.schema, prediction.probabilities, self.threshold)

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
            "operating_point": to_plain(self.operating_point),
            "nodes": sorted(blobs),
            "model": model,
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        if self.model.reveals_rows():
            warn(f"this learner needs its training rows, so whoever gets {path} can read them")
        blobs: dict[str, bytes] = {}
        model_file.write(path, self.manifest(blobs), blobs)


def column_of(X: Any, given: Any) -> Any:
    """Lets an argument be a value for each row, or the name of a column of `X`."""
    if not isinstance(given, str):
        return given
    frame = as_frame(X).frame
    return frame[find_columns(given, list(frame.columns))[0]]


def fitted_of(model: Any) -> Fitted:
    """Lets a function take an estimator, or its `fitted_`."""
    return model if isinstance(model, Fitted) else model.fitted_
