"""A model taken apart into Weka nodes, each with the training rows that reached it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Any, TypeAlias

import numpy as np

from omniga_weka.data.errors import InputError
from omniga_weka.data.model import Model
from omniga_weka.data.splits import cross_validation_rows, holdout_rows, other_rows
from omniga_weka.data.table import Floats, Ints, Table
from omniga_weka.engine.nodes import StoredNodes
from omniga_weka.engine.pool import call
from omniga_weka.engine.single import WekaModel
from omniga_weka.engine.tasks import Inherited, sample_rows, widened
from omniga_weka.omniga.baselines import TunedModel
from omniga_weka.omniga.ensemble import Ensemble, stacked_features
from omniga_weka.omniga.model import OmniGAModel
from omniga_weka.omniga.preparation import Preparation
from omniga_weka.omniga.tree import Node, route, signed_score

_TOP = PurePosixPath()


class NotTrainingData(InputError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"this is not the model's training data: {reason}. Give the same rows in the same "
            "order, with the same labels, weights and groups"
        )


@dataclass(frozen=True, eq=False)
class NodePart:
    """`table` holds the rows before SMOTE, and none if the training data was not given."""

    folder: PurePosixPath
    blob: bytes
    options: tuple[str, ...]
    table: Table
    smote_percent: float = 0.0


@dataclass(frozen=True)
class JsonPart:
    path: PurePosixPath
    content: Any


Part: TypeAlias = NodePart | JsonPart


def parts_of(model: Model, table: Table, seed: int) -> Iterator[Part]:
    """`table` is the training data, or an empty table of the model's schema."""
    if isinstance(model, WekaModel):
        yield _single(model, table)
        return
    table = table.with_mean_weight_one()
    if isinstance(model, TunedModel):
        yield _scaling(_TOP, model.preparation, table)
        if model.threshold is not None:
            positive = table.schema.labels[table.schema.positive]
            yield JsonPart(_TOP / "threshold.json", {"positive": positive, "from": model.threshold})
        (kept,) = _training_sides(table, None, seed)
        yield _single(model.winner, model.preparation.table(kept))
    elif isinstance(model, OmniGAModel):
        if len(model.ensembles) > 1:
            yield JsonPart(_TOP / "classes.json", {"rule": model.class_rule})
        problems = zip(model.ensembles, table.two_class_tables(), strict=True)
        for number, (ensemble, rows) in enumerate(problems, 1):
            folder = _TOP / f"class-{number}" if len(model.ensembles) > 1 else _TOP
            yield from _ensemble_parts(folder, ensemble, model.nodes, rows, seed)
    else:
        raise InputError("this model has no Weka nodes to export; `omniga show` prints all of it")


def _single(model: WekaModel, table: Table) -> NodePart:
    (blob,) = model.nodes.blobs.values()
    return NodePart(_TOP / "node", blob, model.options, table)


def _training_sides(table: Table, folds: int | None, seed: int) -> list[Table]:
    """Without `folds`, there is the paper's one validation set."""
    if not len(table):
        return [table] * (folds or 1)
    held = cross_validation_rows(table, folds, seed) if folds else [holdout_rows(table, seed)]
    if folds and len(held) != folds:
        raise NotTrainingData(f"it gives {len(held)} folds, not {folds}")
    return [table.take(other_rows(table, rows)) for rows in held]


def _scaling(folder: PurePosixPath, preparation: Preparation, table: Table) -> JsonPart:
    columns: list[dict[str, Any]] = []
    for at, column in enumerate(preparation.schema(table.schema).columns):
        if column.categories is None:
            centre, spread = float(preparation.centres[at]), float(preparation.spreads[at])
            columns.append({"name": column.name, "centre": centre, "spread": spread})
        else:
            merged = int(preparation.columns[at]) in preparation.common
            other = column.categories[-1] if merged else None
            columns.append({"name": column.name, "categories": column.categories, "other": other})
    return JsonPart(folder / "scaling.json", {"robust": preparation.robust, "columns": columns})


def _ensemble_parts(
    folder: PurePosixPath, ensemble: Ensemble, nodes: StoredNodes, table: Table, seed: int
) -> Iterator[Part]:
    summary = {
        "positive": table.schema.labels[table.schema.positive],
        "scheme": ensemble.scheme,
        "weights": [member.weight for member in ensemble.members],
        "calibration": asdict(ensemble.calibration) if ensemble.calibration else None,
        "threshold": ensemble.threshold,
    }
    yield JsonPart(folder / "ensemble.json", summary)
    folds = len(ensemble.preparations) if ensemble.scheme == "blend" else None
    sides = _training_sides(table, folds, seed)
    for fold, (preparation, side) in enumerate(zip(ensemble.preparations, sides, strict=True)):
        home, rows = folder / f"fold-{fold + 1}", preparation.table(side)
        yield _scaling(home, preparation, table)
        roots = [member.trees[fold] for member in ensemble.members]
        for number, root in enumerate(roots, 1):
            yield from _tree_parts(home / f"tree-{number}" / "node", root, nodes, rows, np.empty(0))
        if ensemble.forest:
            scorer, everything = partial(_score, nodes, rows), np.arange(len(rows))
            outcomes = [route(root, rows.values, everything, scorer) for root in roots]
            stacked = Table(*stacked_features(rows.schema, outcomes), rows.classes, rows.weights)
            yield _node_part(home / "forest", ensemble.forest, nodes, stacked)


def _tree_parts(
    folder: PurePosixPath, node: Node, nodes: StoredNodes, table: Table, from_parent: Floats
) -> Iterator[Part]:
    """A child's folder is its parent's name with -1 or -2 added."""
    inherited = None
    if node.parent_threshold is not None:
        inherited = Inherited(signed_score(from_parent), node.parent_threshold)
    yield _node_part(folder, node, nodes, widened(table, inherited))
    yield JsonPart(folder / "routing.json", _routing(node, table))
    if not any(node.children):
        return
    everything = np.arange(len(table))
    probability = _score(nodes, table, node, everything, inherited)
    first = node.goes_first(probability, table.values, everything)
    for number, (child, side) in enumerate(zip(node.children, (first, ~first), strict=True), 1):
        if child:
            below = folder.with_name(f"{folder.name}-{number}")
            rows = table.take(everything[side])
            yield from _tree_parts(below, child, nodes, rows, probability[side])


def _node_part(folder: PurePosixPath, node: Node, nodes: StoredNodes, table: Table) -> NodePart:
    if len(table) and (len(table), table.is_positive.sum()) != (node.rows, node.positives):
        raise NotTrainingData(f"other rows reach {folder}")
    sample = table.take(sample_rows(table.classes, node.row_limit))
    blob = nodes.blobs[node.model]
    return NodePart(folder, blob, node.learner.options, sample, node.smote_percent)


def _routing(node: Node, table: Table) -> dict[str, Any]:
    cut = None
    if node.cut:
        column, value = table.schema.columns[node.cut.column], node.cut.value
        test = {"equals": column.categories[int(value)]} if column.categories else {"up_to": value}
        cut = {"column": column.name, **test}
    return {"threshold": node.threshold, "cut": cut, "parent_threshold": node.parent_threshold}


def _score(
    nodes: StoredNodes, table: Table, node: Node, rows: Ints, inherited: Inherited | None
) -> Floats:
    seen = widened(table.take(rows), inherited)
    scores = call(StoredNodes.score, nodes.share(), node.model, seen.schema, seen.values)
    return scores[:, seen.schema.positive]
