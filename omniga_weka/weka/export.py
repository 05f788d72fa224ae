"""A stored node in the forms that Weka's own command line reads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from omniga_weka.core.table import Floats, Schema, Table
from omniga_weka.weka import learning, storage
from omniga_weka.weka.jvm import java, translated_errors


@dataclass(frozen=True)
class PlainModel:
    """`content` is the classifier and then its header, as Weka's `-d` writes them."""

    content: bytes
    classname: str
    updateable: bool


@dataclass(frozen=True, eq=False)
class Retraining:
    """The rows that the learner sees, the stored node's scores of them, and whether they agree."""

    table: Table
    scores: Floats
    gives_same_scores: bool


@translated_errors()
def plain_model(blob: bytes, schema: Schema) -> PlainModel:
    model, buffer = storage.restore(blob), java("java.io.ByteArrayOutputStream")()
    objects = java("java.lang.Object")[:]([model, learning.header_of(schema)])
    java("weka.core.SerializationHelper").writeAll(buffer, objects)
    return PlainModel(
        bytes(memoryview(buffer.toByteArray())),
        str(model.getClass().getName()),
        isinstance(model, java("weka.classifiers.UpdateableClassifier")),
    )


@translated_errors()
def retrain(blob: bytes, options: Sequence[str], table: Table, smote_percent: float) -> Retraining:
    stored, header = storage.restore(blob), learning.header_of(table.schema)
    instances = learning.instances_of(table, header)
    if smote_percent:
        instances = learning.oversample(instances, smote_percent)
        count = instances.numInstances()
        cells = np.array(java("omniga.Batch").cells(instances)).reshape(count, -1)
        weights = np.array([instances.instance(row).weight() for row in range(count)])
        table = Table(table.schema, cells[:, :-1], cells[:, -1].astype(np.int64), weights)
    fresh = learning.train(str(stored.getClass().getName()), options, instances)
    scores, again = (learning.score(model, header, table.values) for model in (stored, fresh))
    return Retraining(table, scores, np.array_equal(scores, again))
