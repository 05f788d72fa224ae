"""The metrics that a search can aim at. No NumPy, so that `omniga --help` answers at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Metric:
    """`formula` takes a `scores.Counts`, and lies from `floor` to `ceiling`.

    New rows measure it only if they hold what it `needs`: "positives", "negatives" or "two
    classes".
    """

    title: str
    formula: Callable[[Any], Any]
    needs: str = ""
    floor: float = 0.0
    ceiling: float = 1.0


METRICS = {
    "f1": Metric("F1", lambda c: c.of_positives(2 * c.right, c.actual + c.chosen), "positives"),
    "accuracy": Metric("Accuracy", lambda c: c.of_all_rows(c.right)),
    "precision": Metric("Precision", lambda c: c.of_positives(c.right, c.chosen), "positives"),
    "balanced_accuracy": Metric(
        "Balanced accuracy", lambda c: c.of_classes(c.right, c.actual), "two classes"
    ),
    "mcc": Metric("MCC", lambda c: c.correlation(), "two classes", floor=-1),
    "auc": Metric("AUC", lambda c: c.of_probabilities(c.area_under_roc), "two classes"),
}
