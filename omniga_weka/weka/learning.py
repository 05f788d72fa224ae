"""Weka's learners, SMOTE and gain ratio, on whole arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from omniga_weka.core.errors import WekaError
from omniga_weka.core.table import Floats, Schema, Table
from omniga_weka.weka.jvm import doubles, java, translated_errors
from omniga_weka.weka.options import new_classifier

# Bounds the Java array that one scoring call needs.
_CELLS_PER_BATCH = 2**21


@translated_errors()
def header_of(schema: Schema) -> Any:
    strings = java("java.lang.String")[:]
    names = [column.name for column in schema.columns] + [schema.target]
    categories = strings[:](len(names))
    for index, values in enumerate([column.categories for column in schema.columns]):
        if values is not None:
            categories[index] = strings(list(values))
    categories[len(names) - 1] = strings(list(schema.labels))
    return java("omniga.Batch").header(strings(names), categories)


def _flat(values: Any) -> Any:
    return doubles(np.ascontiguousarray(values, dtype=np.float64).ravel())


@translated_errors()
def instances_of(table: Table, header: Any) -> Any:
    parts = (table.values, table.classes, table.weights)
    return java("omniga.Batch").rows(header, *map(_flat, parts))


@translated_errors()
def oversample(instances: Any, percent: float) -> Any:
    smote = java("weka.filters.supervised.instance.SMOTE")()
    # With no class named, SMOTE finds the smaller one and fits its neighbour count to it.
    smote.setPercentage(percent)
    smote.setInputFormat(instances)
    return java("weka.filters.Filter").useFilter(instances, smote)


@translated_errors()
def gain_ratios(table: Table) -> Floats:
    """A merit for each column. Weka's Ranker is not used, because it scrambles ties."""
    evaluator = java("weka.attributeSelection.GainRatioAttributeEval")()
    evaluator.buildEvaluator(instances_of(table, header_of(table.schema)))
    return np.array([evaluator.evaluateAttribute(i) for i in range(len(table.schema.columns))])


@translated_errors()
def train(classname: str, options: Sequence[str], instances: Any) -> Any:
    model = new_classifier(classname, options)
    model.buildClassifier(instances)
    return model


@translated_errors()
def score(model: Any, header: Any, values: Floats) -> Floats:
    """Class probabilities, a column a label."""
    step = max(1, _CELLS_PER_BATCH // values.shape[1])
    scores = np.empty((len(values), header.numClasses()))
    for start in range(0, len(values), step):
        batch = java("omniga.Batch").score(model, header, _flat(values[start : start + step]))
        scores[start : start + step] = np.asarray(batch).reshape(-1, scores.shape[1])
    if not np.isfinite(scores).all():
        raise WekaError("Weka gave a probability that is not a number. Look for extreme values.")
    return scores
