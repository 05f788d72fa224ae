"""What the protocols have in common: searches on one table, then a model."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

from numpy.random import RandomState

from omniga_weka.core.table import Floats, Schema, Table
from omniga_weka.engine.engine import Engine
from omniga_weka.methods.omniga.model import OmniGAModel
from omniga_weka.methods.omniga.problem import Problem
from omniga_weka.methods.omniga.search import Search, StopPoint
from omniga_weka.methods.omniga.settings import Settings
from omniga_weka.weka.storage import Snapshot

Answer = TypeVar("Answer")
# What answers one table's question, and the facts of its choice.
Conclusion: TypeAlias = tuple[Answer, dict[str, Any]]


@dataclass(frozen=True)
class FitContext:
    """What every search of one fit is given. `time_limited` says that a time limit may stop it."""

    engine: Engine
    settings: Settings
    metric: str
    seed: int
    time_limited: bool
    on_trial: Callable[[], None]

    def random(self, purpose: str, *indices: int) -> RandomState:
        """A stream of its own for each purpose, so that a longer search extends a shorter one."""
        return RandomState([self.seed, *purpose.encode(), *indices])


class SearchProtocol(ABC, Generic[Answer]):
    # Of a time limit. The rest is for choosing, fitting and saving the model.
    search_share: ClassVar[float]
    problem: Problem
    # Each row's probabilities under the concluded model, if every row was held out once.
    out_of_fold: Floats | None = None

    def __init__(self, context: FitContext, table: Table) -> None:
        self.context, self.table = context, table
        self.searches: list[Search] = []

    @staticmethod
    def tables(table: Table) -> list[Table]:
        """Those that each get a protocol of their own."""
        return [table]

    @staticmethod
    @abstractmethod
    def model(
        schema: Schema,
        answers: Sequence[Answer],
        snapshots: Mapping[str, Snapshot],
        search: dict[str, Any],
    ) -> OmniGAModel:
        """The answers to all of `tables` as one model."""

    @abstractmethod
    async def prepare(self) -> None:
        """Set `problem` and `searches`."""

    @abstractmethod
    async def conclude(self) -> Conclusion[Answer]:
        """The best model of what has been tried so far."""

    async def finalists(self) -> dict[str, Conclusion[Answer]]:
        """The models that `conclude` chooses among, by name."""
        return {}

    async def run(self, stop_at: Sequence[StopPoint | None] | None) -> None:
        stops = stop_at or [None] * len(self.searches)
        await asyncio.gather(*map(self._run_search, self.searches, stops))

    def stop_points(self) -> list[StopPoint | None]:
        return [None if self._is_done(each) else each.stop_point for each in self.searches]

    async def _run_search(self, search: Search, stop_at: StopPoint | None) -> None:
        await search.run(stop_at)

    def _is_done(self, search: Search) -> bool:
        return search.finished
