"""What the engine needs from a set of workers, and the local kind."""

import itertools
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import PriorityQueue
from typing import Any, Protocol, TypeVar

from omniga_weka.engine.pool import Caller, Queue
from omniga_weka.engine.stopping import InterruptibleFuture

T = TypeVar("T")


class Workers(Protocol):
    def submit(self, priority: int, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Lower priorities run first. A `Shared` argument reaches each worker once."""

    def close(self) -> None:
        """Abandon whatever has not finished."""


class LocalWorkers:
    def __init__(self, count: int, queue: Queue = "other") -> None:
        self._caller = Caller(count, queue)
        self._threads = ThreadPoolExecutor(count, thread_name_prefix="omniga-worker")
        self._waiting: PriorityQueue[tuple[int, int, Future[Any], Any]] = PriorityQueue()
        self._arrivals = itertools.count()

    def submit(self, priority: int, function: Callable[..., T], *arguments: Any) -> Future[T]:
        future: Future[T] = InterruptibleFuture()
        self._waiting.put((priority, next(self._arrivals), future, (function, *arguments)))
        self._threads.submit(self._run_most_urgent)
        return future

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._caller.kill()

    def _run_most_urgent(self) -> None:
        _, _, future, call = self._waiting.get()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(self._caller.call(*call))
            except Exception as error:
                future.set_exception(error)
