"""A trained OmniGA model: an ensemble for each two-class problem."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from omniga_weka.core.model import Model, Prediction
from omniga_weka.core.table import Bools, Floats, Schema
from omniga_weka.core.thresholds import choose_among, uses_thresholds
from omniga_weka.core.view import (
    View,
)
from omniga_weka.engine.nodes import StoredNodes
from omniga_weka.engine.workers import LocalWorkers
from omniga_weka.methods.omniga.ensemble import Ensemble
from omniga_weka.methods.omniga.export import weka_files
from omniga_weka.methods.omniga.view import history, sections

_ROWS_PER_TASK = 5000


def _predict(
    nodes: StoredNodes, parts: tuple[Schema, Sequence[Ensemble]], values: Floats
) -> tuple[Floats, Bools]:
    """Runs in a worker. A column for each ensemble."""
    schema, ensembles = parts
    pairs = zip(ensembles, schema.two_class_schemas(), strict=True)
    probabilities, choices = zip(*(e.predict(nodes, s, values) for e, s in pairs), strict=True)
    return np.column_stack(probabilities), np.column_stack(choices)


@dataclass(frozen=True, eq=False)
class OmniGAModel(Model):
    """`search` holds the facts of the search that chose it, as JSON."""

    ensembles: Sequence[Ensemble]
    nodes: StoredNodes
    search: dict[str, Any]

    def __post_init__(self) -> None:
        used = {node.model for ensemble in self.ensembles for node in ensemble.nodes()}
        if not used <= self.nodes.blobs.keys():
            raise ValueError("a node is missing")

    def predict(self, values: Floats) -> Prediction:
        return self.predict_on(1, values)

    def predict_on(self, workers: int, values: Floats) -> Prediction:
        probabilities, chosen = self._by_ensemble(values, workers)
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

    def reveals_rows(self) -> bool:
        return bool(self.search["holds_rows"])

    def view(self) -> View:
        told = (self.schema, self.ensembles, self.search)
        files = partial(weka_files, self.ensembles, self.nodes, self.class_rule)
        return View(list(sections(*told)), history(self.schema, self.search), weka_files=files)

    def _by_ensemble(self, values: Floats, worker_count: int) -> tuple[Floats, Bools]:
        parts = (self.schema, self.ensembles)
        with closing(LocalWorkers(worker_count)) as workers:
            futures: list[Future[tuple[Floats, Bools]]] = [
                workers.submit(0, _predict, self.nodes.share(), parts, rows)
                for rows in np.array_split(values, len(values) // _ROWS_PER_TASK + 1)
            ]
            probabilities, chosen = zip(*(future.result() for future in futures), strict=True)
        return np.vstack(probabilities), np.vstack(chosen)
