"""What labelled rows say about a model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_curve

from omniga_weka.assess.evaluation import evaluation
from omniga_weka.assess.importance import Ranking, permutation_importance
from omniga_weka.core.fitted import Fitted
from omniga_weka.core.model import Prediction
from omniga_weka.core.scores import area_under_roc
from omniga_weka.core.table import Bools, Floats, Table

_MOST_BINS = 10
_ROWS_PER_BIN = 20


@dataclass(frozen=True, eq=False)
class ClassCurves:
    """One class against the rest. Each curve is its x and y; the rates are the model's labels'."""

    label: str
    roc: tuple[Floats, Floats]
    precision_recall: tuple[Floats, Floats]
    calibration: tuple[Floats, Floats]
    share: float
    sensitivity: float
    specificity: float
    precision: float
    auc: float
    average_precision: float
    brier: float


@dataclass(frozen=True, eq=False)
class Performance:
    """Rows of a single class give no curves and no importance."""

    figures: dict[str, Any]
    curves: list[ClassCurves]
    importance: Ranking | None


def measure(fitted: Fitted, table: Table) -> Performance:
    schema, predict = table.schema, fitted.predict
    prediction, present = predict(table.values), np.unique(table.classes).tolist()
    curves, importance = [], None
    if len(present) > 1:
        drawn = present if len(schema.labels) > 2 else [schema.positive]
        curves = [_curves(table, prediction, label) for label in drawn]
        importance = permutation_importance(predict, table, fitted.seed)
    return Performance(evaluation(fitted, table, prediction), curves, importance)


def _curves(table: Table, prediction: Prediction, label: int) -> ClassCurves:
    truth, chosen, weights = table.classes == label, prediction.classes == label, table.weights
    scores = prediction.probabilities[:, label]

    def rate(event: Bools, among: Bools) -> float:
        return float(np.average(event[among], weights=weights[among])) if among.any() else np.nan

    false_positives, true_positives, _ = roc_curve(truth, scores, sample_weight=weights)
    precision, recall, _ = precision_recall_curve(truth, scores, sample_weight=weights)
    precision[-1] = precision[-2]  # scikit-learn ends on a 1 that no threshold gives.
    return ClassCurves(
        table.schema.labels[label],
        roc=(false_positives, true_positives),
        precision_recall=(recall, precision),
        calibration=calibration_points(truth, scores, weights),
        share=float(np.average(truth, weights=weights)),
        sensitivity=rate(chosen, among=truth),
        specificity=rate(~chosen, among=~truth),
        precision=rate(truth, among=chosen),
        auc=area_under_roc(truth, scores, weights),
        average_precision=float(average_precision_score(truth, scores, sample_weight=weights)),
        brier=float(np.average((scores - truth) ** 2, weights=weights)),
    )


def calibration_points(truth: Bools, scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Mean score and observed share in bins of like size. scikit-learn's takes no weights."""
    count = int(np.clip(len(scores) // _ROWS_PER_BIN, 2, _MOST_BINS))
    _, level, ties = np.unique(scores, return_inverse=True, return_counts=True)
    # Equal scores share a bin: that of their middle rank.
    bins = ((np.cumsum(ties) - ties / 2) * count / len(scores)).astype(int)[level]
    total, predicted, observed = (np.bincount(bins, weights * x) for x in (1, scores, truth))
    used = total > 0
    return predicted[used] / total[used], observed[used] / total[used]
