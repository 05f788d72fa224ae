"""The child process of Weka's OmniGA classifier: calls come in on stdin, replies go to stdout."""

import os
import shutil
import signal
import sys
import tempfile
import threading
import traceback
from queue import SimpleQueue
from typing import BinaryIO

import click

from omniga_weka import OmniGAError
from omniga_weka.cli import weka_calls
from omniga_weka.cli.terminal import plain_warnings, printable
from omniga_weka.io.messages import pack, read_fields, unpack

# Python.java has both. Raise the number when a message changes.
_PROTOCOL = "1"
_GREETING = b"omniga-weka is ready\n"


def _answer(request: bytes) -> bytes:
    """A reply starts with the error, which is empty if there is none."""
    name, *fields = unpack(request)
    try:
        call = weka_calls.build if name == b"build" else weka_calls.score
        return pack("", *call(*fields))
    except click.UsageError as error:
        problem = error.format_message()
    except (OmniGAError, OSError) as error:
        problem = str(error)
    except MemoryError:
        problem = "out of memory; try fewer jobs, or fewer rows or columns"
    except Exception as error:
        traceback.print_exc()
        problem = repr(error)
    return pack(printable(problem))


def _serve(requests: SimpleQueue[bytes], replies: BinaryIO) -> None:
    """Not on the main thread, where a search would take SIGTERM for "finish early"."""
    reply = _GREETING
    with replies, plain_warnings():
        while True:
            replies.write(reply)
            replies.flush()
            reply = pack(_answer(requests.get()))


def main() -> None:
    if sys.argv[1:] != [_PROTOCOL]:
        sys.exit("This Weka package was written by another release of omniga-weka.")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for Weka to handle.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # Whatever is printed must stay out of the replies.
    requests: SimpleQueue[bytes] = SimpleQueue()
    # A model passes through a file here as it is saved or opened. Rows never do.
    tempfile.tempdir = scratch = tempfile.mkdtemp(prefix="omniga-")
    try:
        threading.Thread(target=_serve, args=(requests, replies), daemon=True).start()
        # Reading goes on during a search, to notice that Weka has stopped it or has ended.
        for request in read_fields(incoming):
            requests.put(request)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        os.kill(os.getpid(), signal.SIGTERM)  # The workers end with their parent.


if __name__ == "__main__":
    main()
