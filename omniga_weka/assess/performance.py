"""What labelled rows say about a model."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from omniga_weka.assess.cohort import Cohort, describe_cohort
from omniga_weka.assess.comparison import Comparison
from omniga_weka.assess.effects import Effect, effects
from omniga_weka.assess.evaluation import evaluation, scored
from omniga_weka.assess.figures import assess
from omniga_weka.assess.importance import Ranking, permutation_importance
from omniga_weka.core.fitted import Fitted
from omniga_weka.core.model import Prediction
from omniga_weka.core.table import Bools, Floats, Table

_MOST_BINS = 10
_ROWS_PER_BIN = 20
_THRESHOLDS = np.arange(1, 200) / 200


@dataclass(frozen=True, eq=False)
class ClassCurves:
    """One class against the rest. Each curve is its x and y; `figures` use the model's labels."""

    place: int
    label: str
    roc: tuple[Floats, Floats]
    precision_recall: tuple[Floats, Floats]
    calibration: tuple[Floats, Floats]
    net_benefit: tuple[Floats, Floats]
    share: float
    figures: dict[str, float]


@dataclass(frozen=True, eq=False)
class Performance:
    """Rows of a single class give no curves. Importance and effects need curves and a model."""

    figures: dict[str, Any]
    curves: list[ClassCurves]
    cohort: Cohort
    importance: Ranking | None = None
    effects: list[Effect] = field(default_factory=list)


def measure(fitted: Fitted, table: Table) -> Performance:
    prediction = fitted.predict(table.values)
    figures, curves = evaluation(fitted, table, prediction), _all_curves(table, prediction)
    if not curves:
        return Performance(figures, curves, describe_cohort(table))
    ranking = permutation_importance(fitted.predict, table, fitted.seed)
    leading = [each.column for each in ranking.features if each.mean > 0]
    shapes = effects(fitted.predict, table, leading, fitted.seed)
    return Performance(figures, curves, describe_cohort(table, leading), ranking, shapes)


def measure_out_of_fold(comparison: Comparison) -> Performance:
    """Of the first repeat's predictions, pooled over its folds."""
    table, (_, prediction) = comparison.table, comparison.out_of_fold()
    figures = scored(table, prediction, comparison["seed"])
    return Performance(figures, _all_curves(table, prediction), describe_cohort(table))


def _all_curves(table: Table, prediction: Prediction) -> list[ClassCurves]:
    present = np.unique(table.classes).tolist()
    drawn = present if len(table.schema.labels) > 2 else [table.schema.positive]
    return [_curves(table, prediction, label) for label in drawn if len(present) > 1]


def _curves(table: Table, prediction: Prediction, label: int) -> ClassCurves:
    truth, chosen, weights = table.classes == label, prediction.classes == label, table.weights
    scores = prediction.probabilities[:, label]
    against_rest = Prediction(np.column_stack([1 - scores, scores]), chosen.astype(np.int64))
    false_positives, true_positives, _ = roc_curve(truth, scores, sample_weight=weights)
    precision, recall, _ = precision_recall_curve(truth, scores, sample_weight=weights)
    precision[-1] = precision[-2]  # scikit-learn ends on a 1 that no threshold gives.
    return ClassCurves(
        label,
        table.schema.labels[label],
        roc=(false_positives, true_positives),
        precision_recall=(recall, precision),
        calibration=calibration_points(truth, scores, weights),
        net_benefit=(_THRESHOLDS, net_benefit(truth, scores, weights, _THRESHOLDS)),
        share=float(np.average(truth, weights=weights)),
        figures=assess(truth.astype(np.int64), against_rest, weights, positive=1),
    )


def net_benefit(truth: Bools, scores: Floats, weights: Floats, thresholds: Floats) -> Floats:
    """True positives less false ones at the threshold's odds, a row (Vickers and Elkin, 2006)."""
    passed = np.searchsorted(thresholds, scores, side="right")
    hits, false_alarms = (
        np.cumsum(np.bincount(passed, weights * side, len(thresholds) + 1)[:0:-1])[::-1]
        for side in (truth, ~truth)
    )
    return np.asarray((hits - false_alarms * thresholds / (1 - thresholds)) / weights.sum())


def calibration_points(truth: Bools, scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Mean score and observed share in bins of like size. scikit-learn's takes no weights."""
    count = int(np.clip(len(scores) // _ROWS_PER_BIN, 2, _MOST_BINS))
    _, level, ties = np.unique(scores, return_inverse=True, return_counts=True)
    # Equal scores share a bin: that of their middle rank.
    bins = ((np.cumsum(ties) - ties / 2) * count / len(scores)).astype(int)[level]
    total, predicted, observed = (np.bincount(bins, weights * x) for x in (1, scores, truth))
    used = total > 0
    return predicted[used] / total[used], observed[used] / total[used]
