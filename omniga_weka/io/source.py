"""What the readers share: a file's text, and the result."""

import gzip
import io
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO, TypeAlias

import pandas as pd

from omniga_weka.core.errors import InputError
from omniga_weka.core.limits import MAX_CHARACTERS, MAX_LINE_CHARACTERS
from omniga_weka.core.table import Floats

# UTF-8 text in pieces, each of whole lines unless one is longer than MAX_LINE_CHARACTERS.
Blocks: TypeAlias = Iterator[bytes]

_BLOCK_CHARACTERS = 2**18


@dataclass(frozen=True, eq=False)
class DataFile:
    """A file's table, its ARFF row weights if it has any, and what reading skipped or merged."""

    frame: pd.DataFrame
    weights: Floats | None = None
    notes: tuple[str, ...] = ()


def read_utf8(path: Path, encoding: str, within_limits: Callable[[Blocks], Blocks]) -> bytes:
    """The file's text, unpacked if named .gz, as UTF-8 with Unix line ends."""
    try:
        with path.open("rb") as raw:
            unpacked = gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw
            with io.TextIOWrapper(unpacked, encoding) as file:
                if raw.seekable():  # A first pass keeps nothing, so a refusal costs no memory.
                    deque(within_limits(_blocks(file)), maxlen=0)
                    file.seek(0)
                utf8 = b"".join(within_limits(_blocks(file)))
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is not a known encoding.") from None
    except UnicodeError:
        raise InputError(
            f"the file is not {encoding} text. Name its encoding, such as --encoding cp1252"
            " (Excel on Windows) or --encoding utf-16."
        ) from None
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError("the file is not a complete gzip file.") from None
    if not utf8 or utf8.isspace():
        raise InputError("the file is empty.")
    return utf8


def _blocks(file: TextIO) -> Blocks:
    characters = 0
    while text := file.read(_BLOCK_CHARACTERS) + file.readline(MAX_LINE_CHARACTERS):
        # Fixed-width exports pad with NUL, at which pandas would cut a value.
        yield (text if characters else text.removeprefix("\ufeff")).encode().replace(b"\0", b"")
        characters += len(text)
        if characters > MAX_CHARACTERS:
            raise InputError(f"the file is over the limit of {MAX_CHARACTERS:,} characters.")
