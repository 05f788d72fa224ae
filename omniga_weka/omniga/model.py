"""A trained OmniGA model: an ensemble for each two-class problem."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from omniga_weka.data.model import ModelData, Prediction
from omniga_weka.data.table import Bools, Floats, Schema
from omniga_weka.engine.nodes import StoredNodes
from omniga_weka.engine.workers import LocalWorkers
from omniga_weka.omniga.ensemble import Ensemble
from omniga_weka.omniga.text import describe
from omniga_weka.omniga.thresholds import choose_among, uses_thresholds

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
class OmniGAModel:
    """`search` holds the facts of the search that chose it, as JSON. `finalists` is not saved."""

    schema: Schema
    ensembles: Sequence[Ensemble]
    nodes: StoredNodes
    search: dict[str, Any]
    finalists: Mapping[str, "OmniGAModel"] = field(default_factory=dict)

    def predict(self, values: Floats, worker_count: int = 1) -> Prediction:
        probabilities, chosen = self._by_ensemble(values, worker_count)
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

    def describe(self) -> str:
        return describe(self.schema, self.ensembles, self.search)

    def to_data(self) -> ModelData:
        ensembles = [ensemble.to_data() for ensemble in self.ensembles]
        return ModelData({"search": self.search, "ensembles": ensembles}, self.nodes.blobs)

    @classmethod
    def from_data(cls, schema: Schema, data: ModelData) -> Self:
        ensembles = tuple(map(Ensemble.from_data, data.manifest["ensembles"]))
        blobs = {node.model: data.blobs[node.model] for each in ensembles for node in each.nodes()}
        return cls(schema, ensembles, StoredNodes(blobs), data.manifest["search"])

    def _by_ensemble(self, values: Floats, worker_count: int) -> tuple[Floats, Bools]:
        parts = (self.schema, self.ensembles)
        with closing(LocalWorkers(worker_count)) as workers:
            futures: list[Future[tuple[Floats, Bools]]] = [
                workers.submit(0, _predict, self.nodes.share(), parts, rows)
                for rows in np.array_split(values, len(values) // _ROWS_PER_TASK + 1)
            ]
            probabilities, chosen = zip(*(future.result() for future in futures), strict=True)
        return np.vstack(probabilities), np.vstack(chosen)
