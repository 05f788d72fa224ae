"""The model of the paper's protocol: an ensemble for each two-class problem."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import PurePosixPath

import numpy as np

from omniga_weka.core.metrics import METRICS
from omniga_weka.core.model import Prediction
from omniga_weka.core.table import Bools, Floats, Schema, Table
from omniga_weka.core.thresholds import choose_among, uses_thresholds
from omniga_weka.core.view import Drawing, JsonFile, Section, View, WekaFiles
from omniga_weka.methods.omniga.ensemble import Ensemble, stacked_features
from omniga_weka.methods.omniga.export import (
    node_file,
    outcome_of,
    scaling_file,
    training_sides,
    tree_files,
)
from omniga_weka.methods.omniga.model import TreesModel
from omniga_weka.methods.omniga.tree import Node
from omniga_weka.methods.omniga.view import box, features_line, history, search_size


def _predict(model: "EnsembleModel", values: Floats) -> tuple[Floats, Bools]:
    """Runs in a worker. A column for each ensemble."""
    answers = (each.predict(model.nodes, own, values) for each, own in model.problems())
    probabilities, choices = zip(*answers, strict=True)
    return np.column_stack(probabilities), np.column_stack(choices)


@dataclass(frozen=True, eq=False)
class EnsembleModel(TreesModel):
    ensembles: Sequence[Ensemble]

    @property
    def account(self) -> str:
        return "built from omnivariate decision trees, whose nodes are Weka classifiers"

    @property
    def threshold(self) -> float | None:
        return (
            self.ensembles[0].threshold if [e.scheme for e in self.ensembles] == ["blend"] else None
        )

    def all_nodes(self) -> list[Node]:
        return [node for ensemble in self.ensembles for node in ensemble.nodes()]

    def problems(self) -> Iterator[tuple[Ensemble, Schema]]:
        return zip(self.ensembles, self.schema.two_class_schemas(), strict=True)

    def predict_on(self, workers: int, values: Floats) -> Prediction:
        blocks = zip(*self.in_workers(workers, _predict, values), strict=True)
        probabilities, chosen = map(np.vstack, blocks)
        if len(self.ensembles) == 1:
            positive = self.schema.positive
            both = np.column_stack([1 - probabilities, probabilities])
            classes = np.where(chosen[:, 0], positive, 1 - positive)
            return Prediction(both if positive else both[:, ::-1], classes)
        probabilities[~probabilities.any(axis=1)] = 1
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        if self.class_rule == "claimed":
            return Prediction(probabilities, (probabilities + 2 * chosen).argmax(axis=1))
        thresholds = [ensemble.threshold for ensemble in self.ensembles]
        classes = choose_among(probabilities, thresholds, self.search["metric"])
        return Prediction(probabilities, classes)

    @property
    def class_rule(self) -> str:
        """How one of more than two classes wins. Older model files never go by claims."""
        if self.search.get("claims_decide"):
            return "claimed"
        return "relative" if uses_thresholds(self.search["metric"]) else "probable"

    def view(self) -> View:
        sections = [Section(summary=[search_size(self.search)])]
        for (ensemble, own), facts in zip(self.problems(), self.search["classes"], strict=True):
            columns, folds = ensemble.preparations[0].columns, range(1, len(ensemble.preparations))
            sections.append(
                Section(
                    f"{own.labels[1]} against the rest" if len(self.ensembles) > 1 else "",
                    [_scheme(ensemble), features_line(own, columns, facts.get("ranking"))],
                    list(_drawings(ensemble, own, 0)),
                    [each for fold in folds for each in _drawings(ensemble, own, fold)],
                )
            )
        if self.search["protocol"] == "paper":
            measure = f"Validation {METRICS[self.search['metric']].title}"
            shown = "the validation score of the best tree so far, in the search that won"
        else:
            measure = "Brier score"
            shown = "the out-of-fold Brier score of the best tree so far; lower is better"
        labels = [own.labels[own.positive] for _, own in self.problems()]
        return View(sections, history(self.search, labels, measure, shown), weka_files=self._files)

    def _files(self, table: Table, seed: int) -> WekaFiles:
        tables = table.with_mean_weight_one().two_class_tables()
        if several := len(self.ensembles) > 1:
            yield JsonFile(PurePosixPath("classes.json"), {"rule": self.class_rule})
        for number, (ensemble, rows) in enumerate(zip(self.ensembles, tables, strict=True), 1):
            folder = PurePosixPath(f"class-{number}" if several else "")
            yield from self._ensemble_files(folder, ensemble, rows, seed)

    def _ensemble_files(
        self, folder: PurePosixPath, ensemble: Ensemble, table: Table, seed: int
    ) -> WekaFiles:
        summary = {
            "positive": table.schema.labels[table.schema.positive],
            "scheme": ensemble.scheme,
            "weights": [member.weight for member in ensemble.members],
            "calibration": asdict(ensemble.calibration) if ensemble.calibration else None,
            "threshold": ensemble.threshold,
        }
        yield JsonFile(folder / "ensemble.json", summary)
        folds = len(ensemble.preparations) if ensemble.scheme == "blend" else None
        sides = training_sides(table, folds, seed)
        for fold, (preparation, side) in enumerate(zip(ensemble.preparations, sides, strict=True)):
            home, rows = folder / f"fold-{fold + 1}", preparation.table(side)
            yield scaling_file(home, preparation, table.schema)
            roots = [member.trees[fold] for member in ensemble.members]
            for number, root in enumerate(roots, 1):
                yield from tree_files(home / f"tree-{number}", root, self.nodes, rows)
            if ensemble.forest:
                outcomes = [outcome_of(root, self.nodes, rows) for root in roots]
                stacked = Table(
                    *stacked_features(rows.schema, outcomes), rows.classes, rows.weights
                )
                yield node_file(home / "forest", ensemble.forest, self.nodes, stacked)


def _scheme(ensemble: Ensemble) -> str:
    count = len(ensemble.members)
    if ensemble.forest:
        return f"A random forest over the outputs of {count} trees."
    if ensemble.scheme == "blend":
        return (
            f"A calibrated blend of {count} tree{'s' * (count > 1)}, each grown on "
            f"{len(ensemble.preparations)} folds (the first fold is shown)."
        )
    return f"A majority vote of {count} trees." if ensemble.scheme == "vote" else "One tree."


def _drawings(ensemble: Ensemble, schema: Schema, fold: int) -> Iterator[Drawing]:
    preparation, blended = ensemble.preparations[fold], ensemble.scheme == "blend"
    total = sum(member.weight for member in ensemble.members)
    if ensemble.forest:
        yield Drawing("Over the trees", box(ensemble.forest, schema, preparation, False))
    for number, member in enumerate(ensemble.members, 1):
        title = f"Tree {number}" + (f", fold {fold + 1}" if fold else "")
        title += f", weight {member.weight / total:.0%}" if blended else ""
        yield Drawing(title, box(member.trees[fold], schema, preparation, not blended))
