"""A model taken apart into Weka nodes, each with the training rows that reached it."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from omniga_weka.core.errors import NotTrainingData
from omniga_weka.core.splits import cross_validation_rows, holdout_rows, other_rows
from omniga_weka.core.table import Floats, Ints, Schema, Table
from omniga_weka.core.view import (
    JsonFile,
    WekaFiles,
    WekaNode,
)
from omniga_weka.engine.nodes import StoredNodes
from omniga_weka.engine.pool import call
from omniga_weka.engine.tasks import Inherited, sample_rows, widened
from omniga_weka.methods.omniga.ensemble import Ensemble, stacked_features
from omniga_weka.methods.omniga.preparation import Preparation
from omniga_weka.methods.omniga.tree import Node, route


def weka_files(
    ensembles: Sequence[Ensemble], nodes: StoredNodes, class_rule: str, table: Table, seed: int
) -> WekaFiles:
    tables = table.with_mean_weight_one().two_class_tables()
    if several := len(ensembles) > 1:
        yield JsonFile(PurePosixPath("classes.json"), {"rule": class_rule})
    for number, (ensemble, rows) in enumerate(zip(ensembles, tables, strict=True), 1):
        folder = PurePosixPath(f"class-{number}" if several else "")
        yield from _ensemble_files(folder, ensemble, nodes, rows, seed)


def training_sides(table: Table, folds: int | None, seed: int) -> list[Table]:
    """Without `folds`, there is the paper's one validation set."""
    if not len(table):
        return [table] * (folds or 1)
    held = cross_validation_rows(table, folds, seed) if folds else [holdout_rows(table, seed)]
    if folds and len(held) != folds:
        raise NotTrainingData(f"it gives {len(held)} folds, not {folds}")
    return [table.take(other_rows(table, rows)) for rows in held]


def scaling_file(folder: PurePosixPath, preparation: Preparation, schema: Schema) -> JsonFile:
    columns: list[dict[str, Any]] = []
    for at, column in enumerate(preparation.schema(schema).columns):
        if column.categories is None:
            centre, spread = float(preparation.centres[at]), float(preparation.spreads[at])
            columns.append({"name": column.name, "centre": centre, "spread": spread})
        else:
            merged = int(preparation.columns[at]) in preparation.common
            other = column.categories[-1] if merged else None
            columns.append({"name": column.name, "categories": column.categories, "other": other})
    return JsonFile(folder / "scaling.json", {"robust": preparation.robust, "columns": columns})


def _ensemble_files(
    folder: PurePosixPath, ensemble: Ensemble, nodes: StoredNodes, table: Table, seed: int
) -> WekaFiles:
    summary = {
        "positive": table.schema.labels[table.schema.positive],
        "scheme": ensemble.scheme,
        "weights": [member.weight for member in ensemble.members],
        "calibration": asdict(ensemble.calibration) if ensemble.calibration else None,
        "threshold": ensemble.threshold,
    }
    yield JsonFile(folder / "ensemble.json", summary)
    folds = len(ensemble.preparations) if ensemble.scheme == "blend" else None
    sides = training_sides(table, folds, seed)
    for fold, (preparation, side) in enumerate(zip(ensemble.preparations, sides, strict=True)):
        home, rows = folder / f"fold-{fold + 1}", preparation.table(side)
        yield scaling_file(home, preparation, table.schema)
        roots = [member.trees[fold] for member in ensemble.members]
        for number, root in enumerate(roots, 1):
            yield from _tree_files(home / f"tree-{number}", root, nodes, rows)
        if ensemble.forest:
            scorer, everything = partial(_score, nodes, rows), np.arange(len(rows))
            outcomes = [route(root, rows.values, everything, scorer) for root in roots]
            stacked = Table(*stacked_features(rows.schema, outcomes), rows.classes, rows.weights)
            yield _node_file(home / "forest", ensemble.forest, nodes, stacked)


def _tree_files(folder: PurePosixPath, root: Node, nodes: StoredNodes, table: Table) -> WekaFiles:
    reached = {}

    def recording(node: Node, rows: Ints, inherited: Inherited | None) -> Floats:
        reached[id(node)] = widened(table.take(rows), inherited)
        return _score(nodes, table, node, rows, inherited)

    route(root, table.values, np.arange(len(table)), recording)
    for name, node in root.walk():
        nobody = widened(table.take(np.arange(0)), node.inherited(np.empty(0)))
        yield _node_file(folder / name, node, nodes, reached.get(id(node), nobody))
        yield JsonFile(folder / name / "routing.json", _routing(node, table))


def _node_file(folder: PurePosixPath, node: Node, nodes: StoredNodes, table: Table) -> WekaNode:
    if len(table) and (len(table), table.is_positive.sum()) != (node.rows, node.positives):
        raise NotTrainingData(f"other rows reach {folder}")
    sample = table.take(sample_rows(table.classes, node.row_limit))
    blob = nodes.blobs[node.model]
    return WekaNode(folder, blob, node.learner.options, sample, node.smote_percent)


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
