"""The main loop of a worker process: pickled calls come in, pickled results go out."""

import os
import pickle
import signal
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, BinaryIO

from omniga_weka.core.errors import HeapError, OmniGAError
from omniga_weka.engine.stopping import ENDING_SIGNALS

# Serialising a deep tree overflows an ordinary stack.
_STACK_BYTES = 255 * 2**20


@dataclass(frozen=True)
class Held:
    """Stands for an argument that the worker already holds."""

    key: str


def _answer(request: Any, held: dict[str, Any]) -> bytes:
    function, arguments, arrivals, still_held = request
    held.update(arrivals)
    arguments = [held[each.key] if isinstance(each, Held) else each for each in arguments]
    for key in held.keys() - still_held:
        del held[key]
    failure: Exception
    try:
        return pickle.dumps((function(*arguments), None), pickle.HIGHEST_PROTOCOL)
    except OmniGAError as error:
        failure = error
    except MemoryError:
        failure = HeapError("A worker ran out of memory. Use fewer rows or columns.")
    except Exception:
        failure = RuntimeError(f"A worker failed:\n{traceback.format_exc()}")
    return pickle.dumps((None, failure))


def _repeat(step: Callable[[], None]) -> None:
    try:
        while True:
            step()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        pass  # The parent has gone.
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Whatever the JVM reads or prints must stay out of them."""
    nothing = os.open(os.devnull, os.O_RDWR)  # First, so that it stands in for a closed stderr.
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    return pipes


def main(parent: int) -> None:
    # A scheduler signals every process of a job, but the parent needs us to finish its model.
    for each in (signal.SIGINT, *ENDING_SIGNALS):
        signal.signal(each, signal.SIG_IGN)
    requests, replies = _private_pipes()
    waiting: SimpleQueue[Any] = SimpleQueue()
    held: dict[str, Any] = {}

    def listen() -> None:
        """Goes on during a task, so that the pipe's end shows at once that the parent died."""
        waiting.put(pickle.load(requests))

    def reply() -> None:
        replies.write(_answer(waiting.get(), held))
        replies.flush()

    threading.stack_size(_STACK_BYTES)
    for step in (listen, reply):
        threading.Thread(target=_repeat, args=[step]).start()
    # Where there is fork, a dead parent's other children may still hold the pipe open.
    while os.name == "nt" or os.getppid() == parent:
        time.sleep(0.25)
    os._exit(0)
