"""What the readers share: a file's text, the result, and a size limit."""

import gzip
import zlib
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from omniga_weka.core.errors import InputError
from omniga_weka.core.table import Floats

MAX_CHARACTERS = 2_000_000_000


@dataclass(frozen=True, eq=False)
class DataFile:
    """A file's table, its ARFF row weights if it has any, and what reading skipped or merged."""

    frame: pd.DataFrame
    weights: Floats | None = None
    notes: tuple[str, ...] = ()


def read_utf8(path: Path, encoding: str) -> bytes:
    """The file's text, unpacked if named .gz, as UTF-8 with Unix line ends."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding) as file:
            text = file.read(MAX_CHARACTERS + 1)
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is not a known encoding.") from None
    except UnicodeError:
        raise InputError(
            f"the file is not {encoding} text. Name its encoding, such as --encoding cp1252"
            " (Excel on Windows) or --encoding utf-16."
        ) from None
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError("the file is not a complete gzip file.") from None
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the file is over the limit of {MAX_CHARACTERS:,} characters.")
    if not text or text.isspace():
        raise InputError("the file is empty.")
    # Fixed-width exports pad with NUL, at which pandas would cut a value.
    return text.removeprefix("\ufeff").replace("\0", "").encode()
