"""The paper's baselines: one Weka learner, grid-searched on OmniGA's own validation rows."""

import asyncio
from dataclasses import dataclass
from typing import Self

import numpy as np

from omniga_weka.data.errors import InputError, WekaError
from omniga_weka.data.metrics import binary_score
from omniga_weka.data.model import ModelData, Prediction
from omniga_weka.data.table import Floats, Schema, Table
from omniga_weka.engine.engine import Engine
from omniga_weka.engine.single import WekaModel
from omniga_weka.engine.tasks import NodeFit, NodeTask
from omniga_weka.omniga.blending import tune_threshold
from omniga_weka.omniga.folds import holdout_rows, prepare_folds
from omniga_weka.omniga.preparation import Preparation
from omniga_weka.omniga.settings import Settings


@dataclass(frozen=True, eq=False)
class TunedModel:
    """Without a `threshold` for the positive class, the most probable class is chosen."""

    schema: Schema
    preparation: Preparation
    winner: WekaModel
    validation_score: float
    threshold: float | None

    def predict(self, values: Floats) -> Prediction:
        prediction = self.winner.predict(self.preparation.apply(self.schema, values))
        return _decide(self.schema, prediction.probabilities, self.threshold)

    def describe(self) -> str:
        cut = "" if self.threshold is None else f", with the threshold {self.threshold:g}"
        return f"On features scaled to [-1, 1]{cut}: {self.winner.describe()}"

    def to_data(self) -> ModelData:
        data = self.winner.to_data()
        own = {
            "preparation": self.preparation.to_data(),
            "validation_score": self.validation_score,
            "threshold": self.threshold,
        }
        return ModelData(data.manifest | own, data.blobs)

    @classmethod
    def from_data(cls, schema: Schema, data: ModelData) -> Self:
        preparation = Preparation.from_data(data.manifest["preparation"])
        winner = WekaModel.from_data(preparation.schema(schema), data)
        score, threshold = data.manifest["validation_score"], data.manifest.get("threshold")
        return cls(schema, preparation, winner, score, threshold)


def _decide(schema: Schema, probabilities: Floats, threshold: float | None) -> Prediction:
    if threshold is None:
        return Prediction(probabilities, probabilities.argmax(axis=1))
    reached = probabilities[:, schema.positive] >= threshold
    return Prediction(probabilities, np.where(reached, schema.positive, 1 - schema.positive))


def _score(metric: str, validation: Table, probabilities: Floats, threshold: float | None) -> float:
    """With more than two classes: plain accuracy, or the mean over the classes."""
    schema = validation.schema
    chosen = _decide(schema, probabilities, threshold).classes
    if metric == "accuracy":
        return float(np.average(chosen == validation.classes, weights=validation.weights))
    labels = [schema.positive] if len(schema.labels) == 2 else range(len(schema.labels))
    scores = [
        binary_score(
            metric, validation.classes == i, chosen == i, probabilities[:, i], validation.weights
        )
        for i in labels
    ]
    return float(np.mean(scores))


async def tune(
    engine: Engine,
    table: Table,
    name: str,
    metric: str,
    settings: Settings,
    seed: int,
    with_threshold: bool,
) -> TunedModel:
    """Among settings that tie, the first in the grid wins."""
    learners = {learner.name: learner for learner in settings.learners}
    if name not in learners:
        raise InputError(f"The learner must be one of {', '.join(learners)}, not {name!r}.")
    if with_threshold and len(table.schema.labels) > 2:
        raise InputError("tune_threshold needs two classes.")
    table = table.with_mean_weight_one()
    (fold,) = await prepare_folds(engine, table, [holdout_rows(table, seed)], settings, False)
    rows, validation = fold.split.training_rows, fold.validation
    tasks = [NodeTask(each, rows) for each in learners[name].grid(len(fold.preparation.columns))]
    fits = await asyncio.gather(*(engine.fit(fold.shared, task, False) for task in tasks))

    def judge(fit: NodeFit) -> tuple[float, float | None]:
        if fit.refusal:
            return -np.inf, None
        probabilities, threshold = fit.scores[len(rows) :], None
        if with_threshold:
            positive = probabilities[:, table.schema.positive]
            threshold = tune_threshold(positive, validation.is_positive, validation.weights, metric)
        return _score(metric, validation, probabilities, threshold), threshold

    verdicts = [judge(fit) for _, fit in fits]
    place = int(np.argmax([score for score, _ in verdicts]))
    best = tasks[place]
    _, fit = await engine.fit(fold.shared, best, keep_model=True)
    if not fit.snapshot:
        raise WekaError(f"Weka refused every setting. {fit.refusal}")
    winner = WekaModel.from_snapshot(
        validation.schema, best.learner.classname, best.learner.options, fit.snapshot
    )
    return TunedModel(table.schema, fold.preparation, winner, *verdicts[place])
