"""A tuned baseline: one Weka classifier, on scaled features."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import numpy as np

from omniga_weka.core.model import Model, Prediction
from omniga_weka.core.table import Floats, Schema, Table
from omniga_weka.core.view import (
    JsonFile,
    View,
    WekaFiles,
)
from omniga_weka.engine.nodes import StoredNodes
from omniga_weka.methods.omniga.export import scaling_file, training_sides
from omniga_weka.methods.omniga.preparation import Preparation
from omniga_weka.methods.weka.model import WekaModel


def decide(schema: Schema, probabilities: Floats, threshold: float | None) -> Prediction:
    if threshold is None:
        return Prediction(probabilities, probabilities.argmax(axis=1))
    reached = probabilities[:, schema.positive] >= threshold
    return Prediction(probabilities, np.where(reached, schema.positive, 1 - schema.positive))


@dataclass(frozen=True, eq=False)
class TunedModel(Model):
    """Without a `threshold` for the positive class, the most probable class is chosen."""

    classname: str
    options: tuple[str, ...]
    holds_rows: bool
    nodes: StoredNodes
    preparation: Preparation
    validation_score: float
    threshold: float | None = None

    @property
    def winner(self) -> WekaModel:
        scaled = self.preparation.schema(self.schema)
        return WekaModel(scaled, self.classname, self.options, self.holds_rows, self.nodes)

    def predict(self, values: Floats) -> Prediction:
        prediction = self.winner.predict(self.preparation.apply(self.schema, values))
        return decide(self.schema, prediction.probabilities, self.threshold)

    def reveals_rows(self) -> bool:
        return self.holds_rows

    def view(self) -> View:
        (section,) = self.winner.view().sections
        cut = "" if self.threshold is None else f", with the threshold {self.threshold:g}"
        summary = [f"On features scaled to [-1, 1]{cut}: {section.summary[0]}"]
        return View([replace(section, summary=summary)], weka_files=self._weka_files)

    def _weka_files(self, table: Table, seed: int) -> WekaFiles:
        yield scaling_file(PurePosixPath(), self.preparation, self.schema)
        if self.threshold is not None:
            rule = {"positive": self.schema.labels[self.schema.positive], "from": self.threshold}
            yield JsonFile(PurePosixPath("threshold.json"), rule)
        (kept,) = training_sides(table.with_mean_weight_one(), None, seed)
        yield from self.winner.weka_files(self.preparation.table(kept), seed)
