"""Training one node: a pure function of a split and a task, which any worker may run."""

import hashlib
import json
import shlex
import time
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np

from omniga_weka.core.errors import WekaError
from omniga_weka.core.records import to_plain
from omniga_weka.core.table import Column, Floats, Ints, Schema, Table
from omniga_weka.engine.nodes import header
from omniga_weka.engine.pool import Shared
from omniga_weka.engine.versions import versions
from omniga_weka.weka import learning, storage
from omniga_weka.weka.jvm import PORTABLE_MATHS

# Raise it when the same task starts to give another result, so that no cache serves the old one.
_TASK_REVISION = 3
_MEMOS = 6


@dataclass(frozen=True)
class WekaLearner:
    classname: str
    options: tuple[str, ...]

    def __str__(self) -> str:
        return shlex.join([self.classname.rpartition(".")[2], *self.options])


@dataclass(frozen=True, eq=False)
class Partition:
    """The training rows, followed by the validation rows."""

    table: Table
    training_count: int
    _memos: dict[Hashable, dict[Hashable, Any]] = field(default_factory=dict)

    def memo(self, rows: Ints, sampled: int) -> dict[Hashable, Any]:
        """A worker's notes on `sampled` of these rows. Those used longest ago are forgotten."""
        key = (rows.tobytes(), sampled)
        self._memos[key] = found = self._memos.pop(key, {})
        if len(self._memos) > _MEMOS:
            del self._memos[next(iter(self._memos))]
        return found

    @property
    def training_rows(self) -> Ints:
        return np.arange(self.training_count)

    @property
    def validation_rows(self) -> Ints:
        return np.arange(self.training_count, len(self.table))

    @property
    def validation(self) -> Table:
        return self.table.take(self.validation_rows)

    def share(self) -> "Shared[Partition]":
        """The key covers all that a node's result depends on, apart from its task."""
        table, schema = self.table, self.table.schema
        software = [versions()["omniga-weka"], versions()["weka"], PORTABLE_MATHS, _TASK_REVISION]
        layout = [schema.columns, schema.target, schema.labels, len(table), self.training_count]
        digest = hashlib.sha256(repr([software, layout]).encode())
        for part in (table.values, table.classes, table.weights):
            digest.update(np.ascontiguousarray(part).data)
        return Shared(digest.hexdigest(), self, table.values.nbytes)


@dataclass(frozen=True, eq=False)
class Inherited:
    """The DL add-on's two features: the parent's score for each row, and its threshold."""

    scores: Floats
    threshold: float

    def extend(self, schema: Schema, values: Floats) -> tuple[Schema, Floats]:
        taken = {column.name for column in schema.columns} | {schema.target}
        suffix = ""
        while {f"parent_score{suffix}", f"parent_threshold{suffix}"} & taken:
            suffix += "_"
        added = (Column(f"parent_score{suffix}"), Column(f"parent_threshold{suffix}"))
        constant = np.full(len(values), self.threshold)
        wider = np.column_stack([values, self.scores, constant])
        return replace(schema, columns=schema.columns + added), wider


class Shaping(Protocol):
    def apply(self, whole: Schema, values: Floats) -> tuple[Schema, Floats]: ...


class Shaper(Protocol):
    """Decides from a node's training rows what its learner sees. Its repr is part of the key."""

    def fit(self, training: Table, memo: dict[Hashable, Any]) -> Shaping: ...


@dataclass(frozen=True, eq=False)
class NodeTask:
    """Train on `rows`, then score them, if `scores_rows`, and every validation row.

    With more than `row_limit` rows, the learner sees a sample that keeps the class ratio.
    """

    learner: WekaLearner
    rows: Ints
    smote_percent: float = 0.0
    inherited: Inherited | None = None
    row_limit: int | None = None
    shaper: Shaper | None = None
    scores_rows: bool = True

    def key(self, split_key: str) -> str:
        facts = [split_key, self.learner, self.smote_percent, len(self.rows), self.row_limit]
        facts += [self.shaper, self.scores_rows] if self.shaper else []
        digest = hashlib.sha256(repr(facts).encode())
        digest.update(self.rows.tobytes())
        if self.inherited:
            digest.update(np.append(self.inherited.scores, self.inherited.threshold).tobytes())
        return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class NodeFit:
    """Class probabilities, or Weka's reason for refusing the node. `inputs` is JSON."""

    scores: Floats
    snapshot: storage.Snapshot | None = None
    refusal: str | None = None
    inputs: str = ""
    weka_seconds: float = 0.0

    @property
    def size(self) -> int:
        blob = self.snapshot.blob if self.snapshot else b""
        return 500 + self.scores.nbytes + len(self.inputs) + len(blob)


def sample_rows(classes: Ints, limit: int | None) -> Ints:
    if limit is None or len(classes) <= limit:
        return np.arange(len(classes))
    shuffled = np.random.RandomState(0).permutation(len(classes))
    kept = []
    for label in np.unique(classes):
        members = shuffled[classes[shuffled] == label]
        kept.append(members[: -(-limit * len(members) // len(classes))])
    return np.sort(np.concatenate(kept))


def widened(table: Table, inherited: Inherited | None) -> Table:
    if inherited is None:
        return table
    schema, values = inherited.extend(table.schema, table.values)
    return replace(table, schema=schema, values=values)


def shaped(table: Table, shaping: Shaping | None) -> Table:
    if shaping is None:
        return table
    schema, values = shaping.apply(table.schema, table.values)
    return replace(table, schema=schema, values=values)


def fit_node(split: Partition, task: NodeTask, keep_model: bool) -> NodeFit:
    """Runs in a worker."""
    rows, shaping = np.concatenate([task.rows, split.validation_rows]), None
    scored = widened(split.table.take(rows), task.inherited)
    training = scored.take(sample_rows(scored.classes[: len(task.rows)], task.row_limit))
    if not task.scores_rows:
        scored = scored.take(np.arange(len(task.rows), len(rows)))
    if task.shaper:
        memo = {} if task.inherited else split.memo(task.rows, len(training))
        shaping = task.shaper.fit(training, memo)
        training, scored = shaped(training, shaping), shaped(scored, shaping)
    empty = header(scored.schema)
    instances = learning.instances_of(training, empty)
    try:
        started = time.perf_counter()
        if task.smote_percent:
            instances = learning.oversample(instances, task.smote_percent)
        model = learning.train(task.learner.classname, task.learner.options, instances)
        trained = time.perf_counter()
        # Before scoring, so that no validation row can linger in the model.
        snapshot = storage.snapshot(model, empty, training.values) if keep_model else None
        stored = time.perf_counter()
        scores = learning.score(model, empty, scored.values)
    except WekaError as error:
        return NodeFit(np.empty((0, len(scored.schema.labels))), refusal=f"{task.learner}: {error}")
    seconds = trained - started + time.perf_counter() - stored
    inputs = json.dumps(to_plain(shaping)) if shaping and keep_model else ""
    return NodeFit(scores, snapshot, inputs=inputs, weka_seconds=seconds)


def rank_columns(split: Partition) -> NodeFit:
    """Runs in a worker. The scores are the training rows' gain ratios, a row a column."""
    return NodeFit(learning.gain_ratios(split.table.take(split.training_rows))[:, np.newaxis])
