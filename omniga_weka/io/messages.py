"""What Weka's OmniGA classifier sends and receives. Its Message.java is the other end.

A message is a run of fields, each after its length in four bytes. A field holds UTF-8 text,
doubles or another message, and all numbers are big-endian.
"""

from collections.abc import Iterator
from io import BytesIO
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from omniga_weka.core.table import Floats

Field = bytes | str | Floats


def pack(*fields: Field) -> bytes:
    parts = []
    for field in fields:
        if isinstance(field, str):
            field = field.encode(errors="replace")
        elif not isinstance(field, bytes):
            field = field.astype(">f8").tobytes()
        parts += [len(field).to_bytes(4), field]
    return b"".join(parts)


def read_fields(stream: BinaryIO) -> Iterator[bytes]:
    while length := stream.read(4):
        yield stream.read(int.from_bytes(length))


def unpack(message: bytes) -> list[bytes]:
    return list(read_fields(BytesIO(message)))


def texts(message: bytes) -> list[str]:
    return [field.decode() for field in unpack(message)]


def doubles(field: bytes) -> Floats:
    return np.frombuffer(field, ">f8").astype(np.float64)


def column(message: bytes) -> tuple[str, Any]:
    """An attribute's name, and its values with the types that reading an ARFF file gives."""
    name, kind, declared, numbers = unpack(message)
    cells = doubles(numbers)
    if kind in (b"numeric", b"date"):
        return name.decode(), cells.astype("datetime64[ms]") if kind == b"date" else cells
    codes = np.nan_to_num(cells, nan=-1).astype(np.int64)
    if kind == b"nominal":
        return name.decode(), pd.Categorical.from_codes(codes, pd.Index(texts(declared)))
    strings = [text or np.nan for text in (*texts(declared), "")]
    return name.decode(), np.array(strings, dtype=object)[codes]


def frame(message: bytes) -> pd.DataFrame:
    return pd.DataFrame(dict(map(column, unpack(message))))
