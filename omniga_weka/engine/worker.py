"""The main loop of a worker process: pickled calls come in, pickled results go out."""

import os
import pickle
import signal
import threading
import time
import traceback
from dataclasses import dataclass
from typing import Any, BinaryIO

from omniga_weka.core.errors import HeapError, OmniGAError

# Serialising a deep tree overflows an ordinary stack.
_STACK_BYTES = 255 * 2**20


@dataclass(frozen=True)
class Held:
    """Stands for an argument that the worker already holds."""

    key: str


def _answer(requests: BinaryIO, held: dict[str, Any]) -> bytes:
    function, arguments, arrivals, still_held = pickle.load(requests)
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


def _serve(requests: BinaryIO, replies: BinaryIO) -> None:
    held: dict[str, Any] = {}
    try:
        while True:
            replies.write(_answer(requests, held))
            replies.flush()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        pass  # The parent has gone.
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def main(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever the JVM prints must stay out of the replies.
    threading.stack_size(_STACK_BYTES)
    threading.Thread(target=_serve, args=(requests, replies)).start()
    # A busy worker reads nothing, so it would not notice that its parent was killed.
    while os.name == "nt" or os.getppid() == parent:
        time.sleep(0.25)
    os._exit(0)
