"""Weka's own description of a stored classifier."""

from typing import Any

from omniga_weka.core.table import Schema
from omniga_weka.weka import storage
from omniga_weka.weka.family import family, field_of
from omniga_weka.weka.jvm import java, translated_errors

_LOGISTIC = "weka.classifiers.functions.Logistic"


@translated_errors()
def describe(blob: bytes, schema: Schema) -> str:
    """Logistic's coefficients are those of the positive class, inside a meta learner too."""
    model = storage.restore(blob)  # A copy, which is never scored.
    if len(schema.labels) == 2 and schema.positive == 1:
        for member in family(model):
            if isinstance(member, java(_LOGISTIC)):
                _turn_to_second_class(member, schema.labels)
    return str(model.toString())


def _turn_to_second_class(logistic: Any, labels: tuple[str, ...]) -> None:
    """Weka models the odds of the first class against the last."""
    structure = field_of(java(_LOGISTIC), "m_structure")
    header = structure.get(logistic)
    if header is None or header.classAttribute().value(0) != labels[0]:
        return  # An untrained template, or one that a meta learner gave classes of its own.
    for row in field_of(java(_LOGISTIC), "m_Par").get(logistic):
        row[0] = 0.0 - row[0]
    header = java("weka.core.Instances")(header, 0)
    header.renameAttributeValue(header.classIndex(), 0, labels[1])
    structure.set(logistic, header)
