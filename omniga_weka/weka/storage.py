"""Trained Weka models as bytes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from omniga_weka.core.errors import WekaError
from omniga_weka.core.table import Floats
from omniga_weka.weka.jvm import java, translated_errors
from omniga_weka.weka.learning import score

_PROBE_ROWS = 50


@dataclass(frozen=True)
class Snapshot:
    blob: bytes
    holds_rows: bool


def _serialise(model: Any, stream_class: str) -> tuple[bytes, Any]:
    buffer = java("java.io.ByteArrayOutputStream")()
    stream = java(stream_class)(buffer)
    stream.writeObject(model)
    stream.close()
    return bytes(memoryview(buffer.toByteArray())), stream


@translated_errors()
def snapshot(model: Any, header: Any, values: Floats) -> Snapshot:
    """Leave the training rows out, unless `values` then score differently, as with IBk."""
    blob, stream = _serialise(model, "omniga.RowFreeOutput")
    if not stream.droppedRows():
        return Snapshot(blob, holds_rows=False)
    whole, _ = _serialise(model, "java.io.ObjectOutputStream")
    seen = values[:: max(1, len(values) // _PROBE_ROWS)]
    # Unseen rows too, since some learners turn to their training rows only for those.
    probe = np.vstack([seen, np.random.default_rng(0).permuted(seen, axis=0)])
    try:
        same = np.array_equal(score(restore(blob), header, probe), score(model, header, probe))
    except WekaError:
        same = False
    return Snapshot(blob, holds_rows=False) if same else Snapshot(whole, holds_rows=True)


def restore(blob: bytes) -> Any:
    try:
        with translated_errors():
            # Its sibling readAll hides truncation and the allow-list's refusals.
            model = java("weka.core.SerializationHelper").read(
                java("java.io.ByteArrayInputStream")(blob)
            )
    except WekaError as error:
        refused = "REJECTED" in str(error)
        cause = "names a Java class outside the allow-list" if refused else f"is damaged ({error})"
        raise WekaError(f"A Weka node {cause}.") from None
    if not isinstance(model, java("weka.classifiers.Classifier")):
        raise WekaError("A Weka node is not a classifier.")
    return model
