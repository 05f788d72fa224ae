"""One Weka classifier, trained on a table exactly as plain Weka would train it."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from omniga_weka.data.model import ModelData, Prediction
from omniga_weka.data.table import Floats, Schema, Table
from omniga_weka.engine.nodes import StoredNodes, header
from omniga_weka.engine.pool import call
from omniga_weka.engine.traits import keeps_values, warn_of_ignored_weights
from omniga_weka.weka import learning, storage
from omniga_weka.weka import options as weka_options
from omniga_weka.weka import text as weka_text

_NODE = "model"


def split_options(text: str) -> tuple[str, ...]:
    """Split an option string as Weka's command line does."""
    return call(weka_options.split_options, text)


def check_blobs(blobs: Mapping[str, bytes]) -> None:
    """Raise WekaError unless each is a whole Weka classifier within the class allow-list."""
    if blobs:
        call(StoredNodes.restore_all, StoredNodes(blobs).share())


def _train(table: Table, classname: str, options: tuple[str, ...]) -> storage.Snapshot:
    empty = header(table.schema)
    model = learning.train(classname, options, learning.instances_of(table, empty))
    return storage.snapshot(model, empty, table.values)


def _text(nodes: StoredNodes, schema: Schema) -> str:
    return weka_text.describe(nodes.blobs[_NODE], schema)


@dataclass(frozen=True, eq=False)
class WekaModel:
    schema: Schema
    classname: str
    options: tuple[str, ...]
    holds_rows: bool
    nodes: StoredNodes

    @classmethod
    def train(cls, table: Table, classname: str, options: tuple[str, ...]) -> Self:
        snapshot = call(_train, table, classname, options)
        warn_of_ignored_weights(classname, options, table.weights)
        return cls.from_snapshot(table.schema, classname, options, snapshot)

    @classmethod
    def from_snapshot(
        cls, schema: Schema, classname: str, options: tuple[str, ...], snapshot: storage.Snapshot
    ) -> Self:
        holds_rows = snapshot.holds_rows or keeps_values(classname, options)
        return cls(schema, classname, options, holds_rows, StoredNodes({_NODE: snapshot.blob}))

    def predict(self, values: Floats) -> Prediction:
        probabilities = call(StoredNodes.score, self.nodes.share(), _NODE, self.schema, values)
        return Prediction(probabilities, probabilities.argmax(axis=1))

    def describe(self) -> str:
        command = shlex.join([self.classname, *self.options])
        return f"{command}\n\n{call(_text, self.nodes.share(), self.schema).strip()}"

    def to_data(self) -> ModelData:
        manifest = {
            "classname": self.classname,
            "options": list(self.options),
            "holds_rows": self.holds_rows,
        }
        return ModelData(manifest, self.nodes.blobs)

    @classmethod
    def from_data(cls, schema: Schema, data: ModelData) -> Self:
        saved, nodes = data.manifest, StoredNodes({_NODE: data.blobs[_NODE]})
        return cls(schema, saved["classname"], tuple(saved["options"]), saved["holds_rows"], nodes)
