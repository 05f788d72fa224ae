"""The model of the cv protocol: a calibrated blend of trees, each fitted once to all rows."""

from dataclasses import asdict, dataclass
from pathlib import PurePosixPath

import numpy as np

from omniga_weka.core.calibration import Calibration
from omniga_weka.core.model import Prediction
from omniga_weka.core.table import Floats, Table
from omniga_weka.core.thresholds import decide, uses_thresholds
from omniga_weka.core.view import Drawing, JsonFile, Section, View, WekaFiles
from omniga_weka.methods.omniga.blending import mixed
from omniga_weka.methods.omniga.export import tree_files
from omniga_weka.methods.omniga.model import TreesModel
from omniga_weka.methods.omniga.tree import Node, route, stored_scorer
from omniga_weka.methods.omniga.view import box, features_line, history, search_size


@dataclass(frozen=True, eq=False)
class Ingredient:
    tree: Node
    weight: float
    calibration: Calibration


@dataclass(frozen=True, eq=False)
class Blend:
    """`thresholds` has the positive class's or, of more than two classes, each one's."""

    members: tuple[Ingredient, ...]
    calibration: Calibration
    thresholds: tuple[float, ...]

    def nodes(self) -> list[Node]:
        return [node for member in self.members for _, node in member.tree.walk()]


def _probabilities(model: "BlendModel", values: Floats) -> Floats:
    """Runs in a worker."""
    members, seen = model.blend.members, (model.schema, values)
    scorer, rows = stored_scorer(model.nodes.score, *seen), np.arange(len(values))
    answers = [
        member.calibration.apply(route(member.tree, *seen, rows, scorer).distribution)
        for member in members
    ]
    weights = np.array([member.weight for member in members])
    return model.blend.calibration.apply(mixed(np.array(answers), weights))


@dataclass(frozen=True, eq=False)
class BlendModel(TreesModel):
    blend: Blend

    @property
    def account(self) -> str:
        return (
            "a calibrated blend of omnivariate decision trees. Their nodes are Weka classifiers, on"
            " features that were selected and constructed within each fold"
        )

    @property
    def threshold(self) -> float | None:
        return self.blend.thresholds[0] if len(self.schema.labels) == 2 else None

    def all_nodes(self) -> list[Node]:
        return self.blend.nodes()

    def predict_on(self, workers: int, values: Floats) -> Prediction:
        probabilities = np.vstack(self.in_workers(workers, _probabilities, values))
        rule = (self.blend.thresholds, self.schema.positive, self.search["metric"])
        return Prediction(probabilities, decide(probabilities, *rule))

    def view(self) -> View:
        schema, members, (facts,) = self.schema, self.blend.members, self.search["classes"]
        scheme = f"A calibrated blend of {len(members)} tree{'s' * (len(members) > 1)}."
        features = features_line(schema, np.arange(len(schema.columns)), facts.get("ranking"))
        drawings = [
            Drawing(f"Tree {number}, weight {each.weight:.0%}", box(each.tree, schema, None, False))
            for number, each in enumerate(members, 1)
        ]
        sections = [
            Section(summary=[search_size(self.search)]),
            Section(summary=[scheme, features], drawings=drawings),
        ]
        shown = "the out-of-fold log loss of the blend so far; lower is better"
        story = history(self.search, [schema.target], "Log loss", shown)
        return View(sections, story, weka_files=self._files)

    def _files(self, table: Table, _: int) -> WekaFiles:
        schema, blend = self.schema, self.blend
        summary = {
            "labels": schema.labels,
            "positive": schema.labels[schema.positive],
            "scheme": "calibrated blend",
            "weights": [member.weight for member in blend.members],
            "tree_calibrations": [asdict(member.calibration) for member in blend.members],
            "calibration": asdict(blend.calibration),
            "threshold": self.threshold or blend.thresholds,
        }
        yield JsonFile(PurePosixPath("ensemble.json"), summary)
        if len(schema.labels) > 2:
            rule = "relative" if uses_thresholds(self.search["metric"]) else "probable"
            yield JsonFile(PurePosixPath("classes.json"), {"rule": rule})
        for number, member in enumerate(blend.members, 1):
            folder = PurePosixPath(f"fold-1/tree-{number}")
            yield from tree_files(folder, member.tree, self.nodes, table.with_mean_weight_one())
