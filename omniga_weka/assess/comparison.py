"""Contenders on the same outer folds, each with the whole of its training inside every fold."""

from collections.abc import Callable
from dataclasses import asdict, replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from omniga_weka.assess.estimates import estimate, folds_beat_chance
from omniga_weka.assess.figures import FIGURES, assess
from omniga_weka.core.chance import lead_over_chance
from omniga_weka.core.coding.training import Training
from omniga_weka.core.model import Prediction, Progress
from omniga_weka.core.splits import TrainTest
from omniga_weka.core.table import Floats, Ints, Schema, Table

# Trains, and predicts rows that are coded like `Table.values`.
Contender: TypeAlias = Callable[[Training, Floats, Progress], Prediction]

_OVER_CHANCE = "lead over chance"


class Comparison(dict[str, Any]):
    """What `omniga compare --json` prints, and the method's prediction of each split's rows."""

    title: str
    versions: dict[str, str]
    parameters: dict[str, Any]
    table: Table
    splits: list[TrainTest]
    held_out: list[Prediction]

    def out_of_fold(self, repeat: int = 0) -> tuple[Ints, Prediction]:
        """Each row's fold and prediction, in the table's order."""
        own = slice(repeat * self["folds"], (repeat + 1) * self["folds"])
        tests, parts = [test for _, test in self.splits[own]], self.held_out[own]
        order = np.argsort(np.concatenate(tests))
        folds = np.repeat(np.arange(len(tests)), list(map(len, tests)))
        probabilities = np.vstack([part.probabilities for part in parts])
        classes = np.concatenate([part.classes for part in parts])
        return folds[order], Prediction(probabilities[order], classes[order])

    def predictions(self) -> pd.DataFrame:
        """A line for each repeat and row. The index counts the rows that were used, from 0."""
        schema, frames = self.table.schema, []
        actual = pd.Categorical.from_codes(self.table.classes, pd.Index(schema.labels))
        for repeat in range(self["repeats"]):
            folds, prediction = self.out_of_fold(repeat)
            design = pd.DataFrame({"repeat": repeat + 1, "fold": folds + 1, "actual": actual})
            frames.append(design.join(prediction_frame(schema, prediction)))
        return pd.concat(frames)


def prediction_frame(schema: Schema, prediction: Prediction) -> pd.DataFrame:
    frame = pd.DataFrame(prediction.probabilities, columns=[f"p_{x}" for x in schema.labels])
    chosen = pd.Categorical.from_codes(prediction.classes, pd.Index(schema.labels))
    frame.insert(0, "prediction", pd.Series(chosen))
    return frame


def step_of(progress: Progress, step: int, steps: int) -> Progress:
    """The progress of one of several like steps, as that of the whole."""
    return lambda done, total: progress(100 * step + 100 * done // max(total, 1), 100 * steps)


def cross_validate(
    contenders: dict[str, Contender],
    training: Training,
    splits: list[TrainTest],
    progress: Progress,
) -> dict[str, list[Prediction]]:
    """Each contender's prediction of each split's test rows."""
    table, fits = training.table, len(contenders) * len(splits)
    predictions: dict[str, list[Prediction]] = {name: [] for name in contenders}
    for number, ((train, test), name) in enumerate(product(splits, contenders)):
        kept, advance = replace(training, table=table.take(train)), step_of(progress, number, fits)
        predictions[name].append(contenders[name](kept, table.values[test], advance))
        advance(1, 1)
    return predictions


def results_of(
    table: Table,
    splits: list[TrainTest],
    predictions: dict[str, list[Prediction]],
    method: str,
    metric: str,
    folds: int,
) -> dict[str, Any]:
    """Each contender's intervals, and the method's lead over it."""
    scores = {name: _fold_scores(table, splits, own) for name, own in predictions.items()}
    results: dict[str, Any] = {
        name: {
            "metrics": {
                key: asdict(estimate(own[key], folds, each.floor, each.ceiling))
                for key, each in FIGURES.items()
            },
            "lead": asdict(estimate(_gaps(scores[method][metric], own[metric]), folds, floor=-1)),
            "better_than_chance": folds_beat_chance(own[_OVER_CHANCE], folds),
            "fold_scores": {key: own[key].tolist() for key in FIGURES},
        }
        for name, own in scores.items()
    }
    del results[method]["lead"]
    return results


def _fold_scores(
    table: Table, splits: list[TrainTest], predictions: list[Prediction]
) -> dict[str, Floats]:
    scores = []
    for (_, test), prediction in zip(splits, predictions, strict=True):
        held_out = table.take(test)
        truth, weights = held_out.classes, held_out.weights
        lead = lead_over_chance(prediction.probabilities, truth, weights, held_out.groups)
        scores.append(
            assess(truth, prediction, weights, table.schema.positive) | {_OVER_CHANCE: lead}
        )
    return {name: np.array([fold[name] for fold in scores]) for name in scores[0]}


def _gaps(scores: Floats, others: Floats) -> Floats:
    """Rounding error that every fold shares would pass for a certain difference."""
    return np.round(scores - others, 12) + 0.0
