"""What the models of all three protocols share."""

import logging
import uuid
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from omniga_weka.core.model import Model, Prediction
from omniga_weka.core.table import Floats
from omniga_weka.engine.nodes import StoredNodes
from omniga_weka.engine.pool import Shared
from omniga_weka.engine.traits import keeps_values
from omniga_weka.engine.workers import LocalWorkers
from omniga_weka.methods.omniga.tree import Node
from omniga_weka.weka.storage import Snapshot

T = TypeVar("T")
logger = logging.getLogger(__name__)

_ROWS_PER_TASK = 5000


@dataclass(frozen=True, eq=False)
class OmniGAModel(Model):
    """`search` holds the facts of the search that chose it, as JSON."""

    search: dict[str, Any]

    @property
    @abstractmethod
    def account(self) -> str:
        """Completes "The model is ..." in a paper."""

    @property
    @abstractmethod
    def threshold(self) -> float | None:
        """The one that was tuned to decide between two labels, if any."""


@dataclass(frozen=True, eq=False)
class TreesModel(OmniGAModel):
    """Trees of Weka models, which workers score."""

    nodes: StoredNodes

    def __post_init__(self) -> None:
        if not {node.model for node in self.all_nodes()} <= self.nodes.blobs.keys():
            raise ValueError("a node is missing")

    @cached_property
    def _token(self) -> str:
        return uuid.uuid4().hex

    @abstractmethod
    def all_nodes(self) -> list[Node]: ...

    def predict(self, values: Floats) -> Prediction:
        return self.predict_on(1, values)

    def reveals_rows(self) -> bool:
        return bool(self.search["holds_rows"])

    def in_workers(self, count: int, score: Callable[[Any, Floats], T], values: Floats) -> list[T]:
        """`score` gets this model, which a worker receives once, and a block of rows."""
        model = Shared(self._token, self, self.nodes.share().size)
        blocks = np.array_split(values, len(values) // _ROWS_PER_TASK + 1)
        with closing(LocalWorkers(count)) as workers:
            futures = [workers.submit(0, score, model, rows) for rows in blocks]
            return [future.result() for future in futures]


def stored(used: Sequence[Node], snapshots: Mapping[str, Snapshot]) -> tuple[StoredNodes, bool]:
    """The nodes' Weka models, and whether any holds training rows."""
    keepers = sorted(
        str(node.learner)
        for node in used
        if snapshots[node.model].holds_rows
        or keeps_values(node.learner.classname, node.learner.options)
    )
    if keepers:
        logger.warning("This model holds training rows, which %s needs.", keepers[0])
    return StoredNodes({node.model: snapshots[node.model].blob for node in used}), bool(keepers)
