"""A tuned baseline: one Weka classifier, on scaled features."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from omniga_weka.core.model import Model, Prediction
from omniga_weka.core.operating_point import decide
from omniga_weka.core.table import Floats, Table
from omniga_weka.core.view import View, WekaFiles, threshold_file
from omniga_weka.engine.nodes import StoredNodes
from omniga_weka.methods.omniga.export import scaling_file, training_sides
from omniga_weka.methods.omniga.preparation import Preparation
from omniga_weka.methods.weka.model import WekaModel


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
        summary = ["On features scaled to [-1, 1]:"]
        return View([replace(section, summary=summary)], weka_files=self._weka_files)

    def _weka_files(self, table: Table, seed: int) -> WekaFiles:
        yield scaling_file(PurePosixPath(), self.preparation, self.schema)
        if self.threshold is not None:
            yield threshold_file(self.schema, self.threshold)
        (kept,) = training_sides(table.with_mean_weight_one(), None, seed)
        yield from self.winner.weka_files(self.preparation.table(kept), seed)
