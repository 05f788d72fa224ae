"""One Weka classifier, trained on a table exactly as plain Weka would train it."""

import shlex
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self

from omniga_weka.core.model import Model, Prediction
from omniga_weka.core.table import Floats, Schema, Table
from omniga_weka.core.view import (
    Box,
    Drawing,
    Section,
    View,
    WekaFiles,
    WekaNode,
)
from omniga_weka.engine.nodes import StoredNodes, header
from omniga_weka.engine.pool import call
from omniga_weka.engine.traits import keeps_values, warn_of_ignored_weights
from omniga_weka.methods.weka.names import plain_name
from omniga_weka.weka import learning, storage
from omniga_weka.weka import options as weka_options
from omniga_weka.weka import text as weka_text

_NODE = "model"
# Others may not be so discreet: SMO prints its support vectors, and NNge its exemplars.
_PRINT_NO_ROWS = ("J48", "Logistic", "MultilayerPerceptron", "NaiveBayes", "RandomForest")


def split_options(text: str) -> tuple[str, ...]:
    """Split an option string as Weka's command line does."""
    return call(weka_options.split_options, text)


def _train(table: Table, classname: str, options: tuple[str, ...]) -> storage.Snapshot:
    empty = header(table.schema)
    model = learning.train(classname, options, learning.instances_of(table, empty))
    return storage.snapshot(model, empty, table.values)


def _text(nodes: StoredNodes, schema: Schema) -> str:
    return weka_text.describe(nodes.blobs[_NODE], schema)


@dataclass(frozen=True, eq=False)
class WekaModel(Model):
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

    def reveals_rows(self) -> bool:
        return self.holds_rows

    def view(self) -> View:
        flags = shlex.join([self.classname, *self.options])
        section = Section(
            drawings=[Drawing("", Box("node", plain_name(self.classname, self.options), flags))],
            listing=call(_text, self.nodes.share(), self.schema).strip(),
            may_quote_rows=self.classname.rpartition(".")[2] not in _PRINT_NO_ROWS,
        )
        return View([section], weka_files=self.weka_files)

    def weka_files(self, table: Table, seed: int) -> WekaFiles:
        yield WekaNode(PurePosixPath("node"), self.nodes.blobs[_NODE], self.options, table)

    def __post_init__(self) -> None:
        if _NODE not in self.nodes.blobs:
            raise ValueError("the node is missing")
