"""The paper's baselines: one Weka learner, grid-searched on OmniGA's own validation rows."""

import asyncio
from dataclasses import dataclass
from typing import Self

import numpy as np

from omniga_weka.data.errors import InputError, WekaError
from omniga_weka.data.metrics import score
from omniga_weka.data.model import ModelData, Prediction
from omniga_weka.data.splits import holdout_rows
from omniga_weka.data.table import Floats, Ints, Schema, Table
from omniga_weka.engine.engine import Engine
from omniga_weka.engine.single import WekaModel
from omniga_weka.engine.tasks import NodeFit, NodeTask, WekaLearner
from omniga_weka.engine.traits import warn_of_ignored_weights
from omniga_weka.omniga.folds import Fold, prepare_folds
from omniga_weka.omniga.preparation import Preparation
from omniga_weka.omniga.settings import Settings
from omniga_weka.omniga.thresholds import tune_threshold


@dataclass(frozen=True, eq=False)
class TunedModel:
    """Without a `threshold` for the positive class, the most probable class is chosen."""

    schema: Schema
    preparation: Preparation
    winner: WekaModel
    validation_score: float
    threshold: float | None

    @property
    def holds_rows(self) -> bool:
        return self.winner.holds_rows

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
        prediction, truth = _decide(table.schema, probabilities, threshold), validation.classes
        return score(
            metric, truth, prediction, validation.weights, table.schema.positive
        ), threshold

    verdicts = [judge(fit) for _, fit in fits]
    place = int(np.argmax([merit for merit, _ in verdicts]))
    best = tasks[place]
    _, fit = await engine.fit(fold.shared, best, keep_model=True)
    if not fit.snapshot:
        raise WekaError(f"Weka refused every setting. {fit.refusal}")
    warn_of_ignored_weights(best.learner.classname, best.learner.options, table.weights)
    winner = WekaModel.from_snapshot(
        validation.schema, best.learner.classname, best.learner.options, fit.snapshot
    )
    return TunedModel(table.schema, fold.preparation, winner, *verdicts[place])


async def cross_fit(
    engine: Engine,
    table: Table,
    folds: list[Ints],
    new: Floats,
    winner: WekaModel,
    settings: Settings,
) -> tuple[Floats, Floats]:
    """With the winner's options: out-of-fold probabilities, and `new`'s after a fit to all rows."""
    table, learner = table.with_mean_weight_one(), WekaLearner(winner.classname, winner.options)

    async def held_out(fold: Fold) -> Floats:
        task = NodeTask(learner, fold.split.training_rows)
        _, fit = await engine.fit(fold.shared, task, keep_model=False)
        if fit.refusal:
            raise WekaError(fit.refusal)
        return fit.scores[len(task.rows) :]

    # The new rows are the validation rows of one more fold, which never reads their classes.
    joined = Table(
        table.schema,
        np.vstack([table.values, new]),
        np.pad(table.classes, (0, len(new))),
        np.pad(table.weights, (0, len(new))),
    )
    last = np.arange(len(table), len(joined))
    prepared = await prepare_folds(engine, table, folds, settings, False)
    prepared += await prepare_folds(engine, joined, [last], settings, False)
    *scores, of_new = await asyncio.gather(*map(held_out, prepared))
    return np.vstack(scores)[np.argsort(np.concatenate(folds))], of_new
