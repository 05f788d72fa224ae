"""How a signal reaches a search: waits that Ctrl-C can end, and SIGTERM and SIGHUP put off."""

import math
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

# Windows has no SIGHUP.
ENDING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
GRACE_SECONDS = 30.0
_NAP_SECONDS = 0.05

_received: list[signal.Signals] = []


def wait_for(
    future: Future[Any], seconds: float | None = None, check: Callable[[], None] | None = None
) -> None:
    """Waits in naps, with a `check` after each, as Ctrl-C cannot end a wait on Windows."""
    deadline = time.monotonic() + (math.inf if seconds is None else seconds)
    while not wait([future], min(_NAP_SECONDS, deadline - time.monotonic())).done:
        if check:
            check()
        if time.monotonic() >= deadline:
            raise TimeoutError


class InterruptibleFuture(Future[T]):
    def result(self, timeout: float | None = None) -> T:
        wait_for(self, timeout)
        return super().result()


def interrupt_if_told_to_end() -> None:
    if _received:
        raise KeyboardInterrupt(f"the process was sent {_received[0].name}")


@contextmanager
def ending_put_off() -> Iterator[None]:
    """Notes a signal that would have ended the process, and ends it a while after the block.

    That leaves time to save a model. Repeats are ignored until then, because a closed terminal,
    `timeout` and systemd each send two signals.
    """
    interrupt_if_told_to_end()
    # A pool that ends its worker wants no result. Nor is `nohup` or a user's handler overruled.
    in_charge = (
        threading.current_thread() is threading.main_thread()
        and multiprocessing.current_process().name == "MainProcess"
    )
    taken = [x for x in ENDING_SIGNALS if in_charge and signal.getsignal(x) is signal.SIG_DFL]
    for each in taken:
        signal.signal(each, lambda number, _: _received.append(signal.Signals(number)))
    try:
        yield
    finally:
        for each in taken:
            if not _received:
                signal.signal(each, signal.SIG_DFL)
        if _received and taken:
            end = threading.Timer(GRACE_SECONDS, os._exit, [128 + _received[0]])
            end.daemon = True
            end.start()
