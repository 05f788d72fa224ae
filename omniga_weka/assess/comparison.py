"""Contenders on the same outer folds, each with the whole of its training inside every fold."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from omniga_weka.assess.estimates import assess, estimate, folds_beat_chance
from omniga_weka.core.chance import lead_over_chance
from omniga_weka.core.coding.training import Training
from omniga_weka.core.metrics import METRICS
from omniga_weka.core.model import Prediction, Progress
from omniga_weka.core.splits import TrainTest
from omniga_weka.core.table import Floats

# Trains, and predicts rows that are coded like `Table.values`.
Contender: TypeAlias = Callable[[Training, Floats, Progress], Prediction]

_OVER_CHANCE = "lead over chance"


def results_of(
    scores: dict[str, dict[str, Floats]], method: str, metric: str, folds: int
) -> dict[str, Any]:
    """Each contender's intervals, and the method's lead over it."""
    results: dict[str, Any] = {
        name: {
            "metrics": {
                each: asdict(estimate(own[each], folds, METRICS[each].floor)) for each in METRICS
            },
            "lead": asdict(estimate(_gaps(scores[method][metric], own[metric]), folds, floor=-1)),
            "better_than_chance": folds_beat_chance(own[_OVER_CHANCE], folds),
            "fold_scores": {each: own[each].tolist() for each in METRICS},
        }
        for name, own in scores.items()
    }
    del results[method]["lead"]
    return results


def _gaps(scores: Floats, others: Floats) -> Floats:
    """Rounding error that every fold shares would pass for a certain difference."""
    return np.round(scores - others, 12) + 0.0


def cross_validate(
    contenders: dict[str, Contender],
    training: Training,
    splits: list[TrainTest],
    progress: Progress,
) -> dict[str, dict[str, Floats]]:
    """Each contender's score in each fold, for each metric and against chance."""
    table, fits = training.table, len(contenders) * len(splits)
    scores: dict[str, list[dict[str, float]]] = {name: [] for name in contenders}

    def advance(finished: int, done: int, total: int) -> None:
        progress(100 * finished + 100 * done // max(total, 1), 100 * fits)

    for number, ((train, test), name) in enumerate(product(splits, contenders)):
        kept, held_out = replace(training, table=table.take(train)), table.take(test)
        prediction = contenders[name](kept, held_out.values, partial(advance, number))
        truth, weights = held_out.classes, held_out.weights
        lead = lead_over_chance(prediction.probabilities, truth, weights, held_out.groups)
        metrics = assess(truth, prediction, weights, table.schema.positive)
        scores[name].append(metrics | {_OVER_CHANCE: lead})
        advance(number, 1, 1)
    return {
        name: {metric: np.array([fold[metric] for fold in own]) for metric in own[0]}
        for name, own in scores.items()
    }
