"""Answers a search's requests for node fits, training each distinct node once."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from omniga_weka.core.table import Floats
from omniga_weka.engine.cache import NodeCache
from omniga_weka.engine.cluster import DaskWorkers
from omniga_weka.engine.pool import Shared
from omniga_weka.engine.stopping import ending_put_off, interrupt_if_told_to_end, wait_for
from omniga_weka.engine.tasks import NodeFit, NodeTask, Partition, fit_node, rank_columns
from omniga_weka.engine.workers import LocalWorkers, Workers

T = TypeVar("T")
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Resources:
    """Where the work is done. None of this changes a result."""

    worker_count: int = 1
    scheduler: str | None = None
    cache: Path | None = None
    reuse: bool = True


@dataclass
class Work:
    """What a run cost."""

    nodes_asked: int = 0
    nodes_trained: int = 0
    nodes_refused: int = 0
    most_in_flight: int = 0
    weka_seconds: float = 0.0


class Engine:
    def __init__(self, resources: Resources) -> None:
        self.reuse = resources.reuse
        self.work = Work()
        self._resources = resources
        self._cache = NodeCache(resources.cache) if resources.reuse else None
        self._workers: Workers | None = None
        self._in_flight: dict[object, asyncio.Task[NodeFit]] = {}
        self._has_run = False
        self._closing = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as closing:
            if self._cache:
                closing.callback(self._cache.close)
            closing.enter_context(ending_put_off())
            closing.callback(self._abandon_work)
            self._closing = closing.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    async def fit(
        self, split: Shared[Partition], task: NodeTask, keep_model: bool, priority: int = 0
    ) -> tuple[str, NodeFit]:
        """The node's key, which names its model, and its fit."""
        self.work.nodes_asked += 1
        key = task.key(split.key)
        return key, await self._once(key, keep_model, priority, fit_node, split, task, keep_model)

    async def gain_ratios(self, split: Shared[Partition]) -> Floats:
        return (await self._once(f"ranks-{split.key}", False, 0, rank_columns, split)).scores[:, 0]

    def run(self, work: Coroutine[Any, Any, T], seconds: float | None = None) -> T:
        """Run a coroutine. Ctrl-C or TimeoutError, after `seconds`, leaves the engine usable.

        SIGTERM and SIGHUP count as Ctrl-C in the first run, which is the search. Later runs make
        a model of it, so those signals wait for them.

        It gets a thread of its own, because a notebook's main thread already runs an event loop.
        """
        check = None if self._has_run else interrupt_if_told_to_end
        self._has_run = True
        loop = asyncio.new_event_loop()
        task = loop.create_task(work)
        with ThreadPoolExecutor(1, thread_name_prefix="omniga-search") as thread:
            outcome = thread.submit(_drive, loop, task)
            try:
                wait_for(outcome, seconds, check)
                return outcome.result()
            except BaseException:
                loop.call_soon_threadsafe(task.cancel)
                wait_for(outcome)
                self._abandon_work()
                raise
            finally:
                wait_for(outcome)
                loop.close()

    async def _once(self, key: str, keep_model: bool, priority: int, *call: Any) -> NodeFit:
        known = self._cache.get(key) if self._cache else None
        if known and (known.snapshot or known.refusal or not keep_model):
            return known
        flight = (key, keep_model) if self.reuse else object()
        if flight not in self._in_flight:
            self._in_flight[flight] = asyncio.create_task(self._compute(key, priority, *call))
            self._in_flight[flight].add_done_callback(lambda _: self._in_flight.pop(flight, None))
            self.work.most_in_flight = max(self.work.most_in_flight, len(self._in_flight))
        return await self._in_flight[flight]

    async def _compute(
        self, key: str, priority: int, function: Callable[..., NodeFit], *arguments: Any
    ) -> NodeFit:
        if self._workers is None:
            address, count = self._resources.scheduler, self._resources.worker_count
            self._workers = DaskWorkers(address) if address else LocalWorkers(count, "search")
        fit = await asyncio.wrap_future(self._workers.submit(priority, function, *arguments))
        self.work.nodes_trained += 1
        self.work.weka_seconds += fit.weka_seconds
        if fit.refusal:
            self.work.nodes_refused += 1
            level = logging.WARNING if self.work.nodes_refused <= 3 else logging.DEBUG
            logger.log(level, "Weka refused a node, so its tree counts as unfit. %s", fit.refusal)
        if self._cache:
            self._cache.put(key, fit)
        return fit

    def _abandon_work(self) -> None:
        self._in_flight.clear()
        if self._workers:
            self._workers.close()
            self._workers = None


def _drive(loop: asyncio.AbstractEventLoop, task: asyncio.Task[T]) -> T:
    try:
        return loop.run_until_complete(task)
    finally:
        if others := asyncio.all_tasks(loop):
            for other in others:
                other.cancel()
            loop.run_until_complete(asyncio.gather(*others, return_exceptions=True))
