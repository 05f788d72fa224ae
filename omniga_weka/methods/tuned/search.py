"""The grid search of a baseline, and its cross-validation."""

import asyncio

import numpy as np

from omniga_weka.core.errors import InputError, WekaError
from omniga_weka.core.operating_point import decide
from omniga_weka.core.scores import score
from omniga_weka.core.splits import holdout_rows
from omniga_weka.core.table import Floats, Ints, Table
from omniga_weka.core.thresholds import tune_threshold
from omniga_weka.engine.engine import Engine
from omniga_weka.engine.tasks import NodeFit, NodeTask, WekaLearner
from omniga_weka.engine.traits import warn_of_ignored_weights
from omniga_weka.methods.omniga.folds import Fold, prepare_folds
from omniga_weka.methods.omniga.settings import Settings
from omniga_weka.methods.tuned.model import TunedModel
from omniga_weka.methods.weka.model import WekaModel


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
    (fold,) = await prepare_folds(engine, table, [holdout_rows(table, seed)], settings.max_features)
    rows, validation = fold.split.training_rows, fold.split.validation
    tasks = [NodeTask(each, rows) for each in learners[name].grid(len(fold.preparation.columns))]
    fits = await asyncio.gather(*(engine.fit(fold.shared, task, False) for task in tasks))

    def judge(fit: NodeFit) -> tuple[float, float | None]:
        if fit.refusal:
            return -np.inf, None
        probabilities, threshold = fit.scores[len(rows) :], None
        if with_threshold:
            positive = probabilities[:, table.schema.positive]
            threshold = tune_threshold(positive, validation.is_positive, validation.weights, metric)
        prediction, truth = decide(table.schema, probabilities, threshold), validation.classes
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
    node = (winner.classname, winner.options, winner.holds_rows, winner.nodes)
    return TunedModel(table.schema, *node, fold.preparation, *verdicts[place])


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
    prepared = await prepare_folds(engine, table, folds, settings.max_features)
    prepared += await prepare_folds(engine, joined, [last], settings.max_features)
    *scores, of_new = await asyncio.gather(*map(held_out, prepared))
    return np.vstack(scores)[np.argsort(np.concatenate(folds))], of_new
