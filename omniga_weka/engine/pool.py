"""Local worker processes, each with its own JVM. They start on first use and are reused.

They are plain subprocesses, so they need no main guard, work inside other pools' workers, and
can be killed one at a time, which is the only way to stop a Weka fit.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from cachetools import LRUCache

from omniga_weka.core.errors import HeapError, ResourceError
from omniga_weka.engine.stopping import wait_for
from omniga_weka.engine.worker import Held
from omniga_weka.weka.jvm import HEAP_PERCENT_VARIABLE

T = TypeVar("T")
# Searches queue for workers by themselves, so that scoring never waits for one to end.
Queue: TypeAlias = Literal["search", "other"]

_ALL_HEAPS_PERCENT = 50  # Of the machine's memory, or its cgroup's.
_HELD_BYTES = 512 * 2**20
_HELD_COUNT = 64
_ATTEMPTS = 3
_BOOT = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from omniga_weka.engine.worker import main; main(int(sys.argv[1]))"
)


@dataclass(frozen=True, eq=False)
class Shared(Generic[T]):
    """A large argument that each worker receives once. The function is given `value`."""

    key: str
    value: T
    size: int


@cache
def _core_count() -> int:
    from joblib import cpu_count  # Slow to import, and workers import this module too.

    return int(cpu_count())


class _WorkerDied(Exception):
    pass


class _Process:
    def __init__(self, heap_percent: float) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-c", _BOOT, str(os.getpid()), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={
                **os.environ,
                HEAP_PERCENT_VARIABLE: f"{heap_percent:.3f}",
                "OPENBLAS_NUM_THREADS": "1",
                "OMP_NUM_THREADS": "1",
            },
            start_new_session=True,  # Ctrl-C is for the parent to handle.
        )
        self._held: LRUCache[str, int] = LRUCache(_HELD_BYTES, getsizeof=lambda size: size)

    def call(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        shared = [each for each in arguments if isinstance(each, Shared)]
        arrivals = {each.key: each.value for each in shared if each.key not in self._held}
        for each in shared:
            self._held[each.key] = min(max(each.size, _HELD_BYTES // _HELD_COUNT), _HELD_BYTES)
        light = [Held(each.key) if isinstance(each, Shared) else each for each in arguments]
        assert self._child.stdin and self._child.stdout
        try:
            request = (function, light, arrivals, set(self._held))
            pickle.dump(request, self._child.stdin, pickle.HIGHEST_PROTOCOL)
            self._child.stdin.flush()
            result, failure = pickle.load(self._child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.close()
            raise _WorkerDied(f"exit status {self._child.returncode}") from error
        except BaseException:
            self.close()
            raise
        if failure:
            raise failure
        return result  # type: ignore[no-any-return]

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def kill(self) -> None:
        self._child.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError):
            self._child.__exit__(None, None, None)


# By owner and heap: a forked child must not talk to its parent's workers.
_idle: defaultdict[tuple[int, float], list[_Process]] = defaultdict(list)
_turns: dict[tuple[int, Queue, int], threading.Semaphore] = {}
_large_heap = threading.Lock()


@atexit.register
def stop_idle_workers() -> None:
    for (owner, _), processes in list(_idle.items()):
        while processes and owner == os.getpid():
            processes.pop().close()


class Caller:
    """Makes blocking calls, each on a worker of its own, from up to `count` threads.

    All the callers in a queue share one worker a core, or `count` workers if that is more.
    """

    def __init__(self, count: int = 1, queue: Queue = "other") -> None:
        most = max(count, _core_count())
        self._heap_percent = _ALL_HEAPS_PERCENT / most
        self._turn = _turns.setdefault((os.getpid(), queue, most), threading.Semaphore(most))
        self._busy: set[_Process] = set()
        self._killed = False
        self._lock = threading.Lock()

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Neither a dead worker nor a full heap may change a result, so both mean a retry."""
        try:
            return self._persist(self._heap_percent, function, arguments)
        except HeapError:
            with _large_heap:
                try:
                    return self._persist(_ALL_HEAPS_PERCENT * 1.5, function, arguments)
                finally:
                    stop_idle_workers()

    def kill(self) -> None:
        """End the calls in progress, and refuse later ones."""
        with self._lock:
            self._killed = True
            for process in self._busy:
                process.kill()

    def _persist(self, heap: float, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        for _ in range(_ATTEMPTS):
            try:
                with self._turn, self._borrowed(heap) as process:
                    return process.call(function, arguments)
            except _WorkerDied as death:
                cause = str(death)
        raise ResourceError(
            f"A worker died {_ATTEMPTS} times on one task ({cause}). Unless Java printed another "
            "reason, it may have been killed for want of memory."
        )

    @contextmanager
    def _borrowed(self, heap: float) -> Iterator[_Process]:
        idle = _idle[os.getpid(), heap]
        with self._lock:
            if self._killed:
                raise ResourceError("The run was stopped.")
            process = _living(idle) or _Process(heap)
            self._busy.add(process)
        try:
            yield process
        finally:
            with self._lock:
                self._busy.remove(process)
                if process.alive and not self._killed:
                    idle.append(process)
                else:
                    process.close()


def _living(idle: list[_Process]) -> _Process | None:
    """A worker that died while idle must not count as a death on the next task."""
    with suppress(IndexError):
        while not (process := idle.pop()).alive:
            process.close()
        return process
    return None


def call(function: Callable[..., T], *arguments: Any) -> T:
    """Run a module-level function in a worker."""
    # Another thread reads the pipe, as Ctrl-C cannot end a read on Windows.
    caller, thread = Caller(), ThreadPoolExecutor(1, thread_name_prefix="omniga-worker")
    try:
        wait_for(outcome := thread.submit(caller.call, function, *arguments))
        return outcome.result()
    finally:
        caller.kill()
        thread.shutdown(wait=False)
