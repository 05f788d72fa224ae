"""Trees taken apart into Weka nodes, each with the training rows that reached it."""

from functools import partial
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from omniga_weka.core.errors import NotTrainingData
from omniga_weka.core.records import to_plain
from omniga_weka.core.splits import cross_validation_rows, holdout_rows, other_rows
from omniga_weka.core.table import Floats, Ints, Schema, Table
from omniga_weka.core.view import JsonFile, WekaFiles, WekaNode
from omniga_weka.engine.nodes import StoredNodes
from omniga_weka.engine.pool import call
from omniga_weka.engine.tasks import Inherited, sample_rows, shaped, widened
from omniga_weka.methods.ccea.rules import Condition
from omniga_weka.methods.omniga.preparation import Preparation
from omniga_weka.methods.omniga.tree import Node, Outcome, route, stored_scorer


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


def outcome_of(
    root: Node, nodes: StoredNodes, table: Table, reached: dict[int, Table] | None = None
) -> Outcome:
    """`reached` receives the rows of each node, by the node's id."""
    seen = (table.schema, table.values)
    scorer = stored_scorer(partial(call, StoredNodes.score, nodes.share()), *seen)

    def recording(node: Node, rows: Ints, inherited: Inherited | None) -> Floats:
        if reached is not None:
            reached[id(node)] = widened(table.take(rows), inherited)
        return scorer(node, rows, inherited)

    return route(root, *seen, np.arange(len(table)), recording)


def tree_files(folder: PurePosixPath, root: Node, nodes: StoredNodes, table: Table) -> WekaFiles:
    reached: dict[int, Table] = {}
    outcome_of(root, nodes, table, reached)
    for name, node in root.walk():
        nobody = widened(table.take(np.arange(0)), node.inherited(np.empty(0)))
        yield node_file(folder / name, node, nodes, reached.get(id(node), nobody))
        yield JsonFile(folder / name / "routing.json", _routing(node, table.schema))
        if inputs := node.inputs:
            yield scaling_file(
                folder / name, inputs.preparation, inputs.source.schema(nobody.schema)
            )
            plain = {key: to_plain(getattr(inputs, key)) for key in ("source", "nominal", "parts")}
            columns = [[column.name, column.categories] for column in nobody.schema.columns]
            yield JsonFile(folder / name / "inputs.json", {"table": columns, **plain})


def node_file(folder: PurePosixPath, node: Node, nodes: StoredNodes, table: Table) -> WekaNode:
    if len(table) and (len(table), table.is_positive.sum()) != (node.rows, node.positives):
        raise NotTrainingData(f"other rows reach {folder}")
    sample = shaped(table.take(sample_rows(table.classes, node.row_limit)), node.inputs)
    blob = nodes.blobs[node.model]
    return WekaNode(folder, blob, node.learner.options, sample, node.smote_percent)


def _routing(node: Node, schema: Schema) -> dict[str, Any]:
    def test(condition: Condition) -> dict[str, Any]:
        column = schema.columns[condition.column]
        names = [(column.categories or ())[code] for code in condition.categories or ()]
        tests: dict[str, Any] = {"above": condition.above, "up_to": condition.up_to}
        tests["equals"] = condition.equals
        tests |= {"equals": names[0]} if len(names) == 1 else {"among": names or None}
        return {"column": column.name} | {key: x for key, x in tests.items() if x is not None}

    first, *rest = map(test, node.cut.conditions) if node.cut else [None]
    routing = {"threshold": node.threshold, "cut": first, "parent_threshold": node.parent_threshold}
    return routing | ({"and": rest[0]} if rest else {})
