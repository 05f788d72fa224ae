"""ARFF files as DataFrames, and DataFrames as ARFF text."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from omniga_weka.core.coding.categories import MOST_SPELLED, is_missing_code
from omniga_weka.core.coding.identifiers import is_id_name
from omniga_weka.core.coding.numbers import is_number
from omniga_weka.core.coding.origin import Origin
from omniga_weka.core.coding.written import Source, is_code
from omniga_weka.core.errors import InputError
from omniga_weka.core.limits import MAX_ARFF_LINES, check_size
from omniga_weka.core.table import Floats
from omniga_weka.engine import pool
from omniga_weka.io.options import ReadOptions
from omniga_weka.io.source import Blocks, DataFile
from omniga_weka.weka.arff import Attribute, parse_arff

_ATTRIBUTE_LINE = re.compile(rb"\n[ \t]*+@attribute\s", re.IGNORECASE)
_ROW_LINE = re.compile(rb"\n(?=[ \t]*+[^\n%@])")
_BARE_WORD = re.compile(r"[\w.+-]+", re.ASCII)
_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


def arff_within_limits(blocks: Blocks) -> Blocks:
    """Weka would tell the size only once it held every row."""
    lines = rows = width = 0
    for block in blocks:
        text = b"\n" + block
        width += len(_ATTRIBUTE_LINE.findall(text)) if b"@" in block else 0
        rows += len(_ROW_LINE.findall(text))
        check_size(rows, width)
        lines += block.count(b"\n")
        if lines > MAX_ARFF_LINES:
            raise InputError(f"the file is over the limit of {MAX_ARFF_LINES:,} lines.")
        yield block


def read_arff(utf8: bytes, options: ReadOptions) -> DataFile:
    if options.skip_lines:
        raise InputError("--skip-lines does not apply to ARFF. Start a line with % to skip it.")
    relation = pool.call(parse_arff, utf8)
    if not len(relation.cells):
        raise InputError("there are attributes, but no rows of data.")
    columns, notes = {}, []
    for attribute, cells in zip(relation.attributes, relation.cells.T, strict=True):
        if attribute.kind == "relational":
            notes.append(f"Left out the relational attribute {attribute.name!r}.")
        else:
            columns[attribute.name] = _column(attribute, cells, options.missing)
        numbers = sum(map(is_number, attribute.values)) if attribute.kind == "nominal" else 0
        if numbers > max(MOST_SPELLED, 0.8 * len(attribute.values)) and not (
            options.schema or is_id_name(attribute.name)
        ):
            notes.append(
                f"{attribute.name!r} is declared nominal but holds {numbers} numbers, so their"
                " order is not used. If they are measurements, declare it numeric."
            )
    weights = None if (relation.weights == 1).all() else relation.weights
    origin = Origin(Source(options.decimal, options.missing))
    return DataFile(origin.attach(pd.DataFrame(columns)), weights, tuple(notes))


def _column(attribute: Attribute, cells: Floats, missing: tuple[str, ...]) -> Any:
    if attribute.kind == "numeric":
        return np.where(is_code(cells, missing), np.nan, cells) if missing else cells
    if attribute.kind == "date":
        return cells.astype("datetime64[ms]")
    codes = np.nan_to_num(cells, nan=-1).astype(np.int64)
    if attribute.kind == "nominal":
        coded = pd.Index([value for value in attribute.values if is_missing_code(value, missing)])
        return pd.Categorical.from_codes(codes, pd.Index(attribute.values)).remove_categories(coded)
    # Weka keeps a dummy at index 0, which stands for a string that a sparse row omits.
    strings = ("", *attribute.values[1:], "")
    texts = [text if text and not is_missing_code(text, missing) else np.nan for text in strings]
    return np.array(texts, dtype=object)[codes]


def arff_lines(frame: pd.DataFrame, relation: str) -> Iterator[str]:
    """Text becomes nominal, which Weka's learners accept, in order of first appearance."""
    yield f"@relation {_quoted(relation)}\n\n"
    columns = []
    for name, column in frame.items():
        kind, cells = _declared(column)
        yield f"@attribute {_quoted(str(name))} {kind}\n"
        columns.append(np.where(column.isna(), "?", np.array(cells, dtype=object)))
    yield "\n@data\n"
    for row in zip(*columns, strict=True):
        yield ",".join(row) + "\n"


def _declared(column: "pd.Series[Any]") -> tuple[str, Any]:
    if column.dtype.kind in "iuf":
        return "numeric", [str(value).replace("inf", "Infinity") for value in column.tolist()]
    if column.dtype.kind == "M":
        return "date", column.dt.strftime("%Y-%m-%dT%H:%M:%S")
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, labels = column.cat.codes.to_numpy(), column.cat.categories
    else:
        codes, labels = pd.factorize(column.map(str, na_action="ignore"))
    values = [_quoted(str(label)) for label in labels]
    kind = "{" + ",".join(values) + "}" if values else "string"
    return kind, np.array([*values, "?"], dtype=object)[codes]


def _quoted(text: str) -> str:
    return text if _BARE_WORD.fullmatch(text) else f"'{text.translate(_ESCAPES)}'"
