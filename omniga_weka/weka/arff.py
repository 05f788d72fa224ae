"""ARFF text to plain values, by Weka's own reader."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from omniga_weka.core.errors import InputError
from omniga_weka.core.limits import check_size
from omniga_weka.core.table import Floats
from omniga_weka.weka.jvm import java, translated_errors

# In the order of weka.core.Attribute's type constants.
_KINDS = ("numeric", "nominal", "string", "date", "relational")


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str
    values: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Relation:
    """A cell holds a number, an index into `values`, milliseconds since 1970, or NaN."""

    attributes: tuple[Attribute, ...]
    cells: Floats
    weights: Floats


def parse_arff(utf8: bytes) -> Relation:
    with translated_errors():
        reader = java("omniga.StrictArffReader")
        try:
            data = reader.read(utf8 + b"\n")
        except (java("java.io.IOException"), java("java.lang.IllegalArgumentException")) as error:
            raise InputError(f"{str(error.getMessage()).strip().rstrip('.')}.") from None
        rows, width = int(data.numInstances()), int(data.numAttributes())
        check_size(rows, width)
        return Relation(
            tuple(_attribute(reader, data.attribute(index)) for index in range(width)),
            np.array(java("omniga.Batch").cells(data), dtype=np.float64).reshape(rows, width),
            np.array(reader.weights(data), dtype=np.float64),
        )


def _attribute(reader: Any, attribute: Any) -> Attribute:
    kind = _KINDS[attribute.type()]
    values = reader.values(attribute) if kind in ("nominal", "string") else ()
    return Attribute(str(attribute.name()), kind, tuple(map(str, values)))
