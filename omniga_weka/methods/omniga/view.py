"""Trees and searches as parts of a View, with the user's column names and units."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from omniga_weka.core.table import Ints, Schema
from omniga_weka.core.view import Box, History, Series, leaf
from omniga_weka.methods.omniga.inputs.features import Inputs
from omniga_weka.methods.omniga.preparation import Preparation
from omniga_weka.methods.omniga.tree import Node
from omniga_weka.methods.weka.names import plain_name

NAMED_FEATURES = 30
_NAMED_TERMS = 2
_CUT_DIGITS = 12
_LAYERS = {"axis": ("axis", "axes"), "hinge": ("hinge", "hinges"), "wave": ("wave", "waves")}
_FACTS = {
    "folds": "Folds",
    "trees_tried": "Trees tried",
    "deeper_trees_tried": "Of those, with several nodes",
    "addons": "Add-ons",
    "crossover": "Crossover",
    "mutation": "Mutation",
}


def _probability_test(threshold: float) -> tuple[str, str]:
    """Algorithm 1's test of a signed score, as the very same test of the probability.

    It has every digit, because a threshold is often a score that many rows share.
    """
    if threshold >= -0.5:
        return f">= {max(threshold, 0.5)!r}", f"< {max(threshold, 0.5)!r}"
    # Subtracting 1 rounds, so the last probability to fail lies a little above threshold + 1.
    last = threshold + 1 + 2**-54
    last = math.nextafter(last, 0) if last - 1 > threshold else last
    first = math.nextafter(last, 1)
    if len(repr(first)) < len(repr(last)):
        return f">= {first!r}", f"< {first!r}"
    return f"> {last!r}", f"<= {last!r}"


def _number_test(column: int, value: float, preparation: Preparation) -> tuple[str, str]:
    """A cut in the user's units. A row that ties with the mark goes where scaling takes it."""
    exact = preparation.original_units(column, value)
    size = max(abs(exact), abs(preparation.centres[column]), preparation.spreads[column])
    mark = round(exact, _CUT_DIGITS - 1 - math.floor(math.log10(size))) + 0.0
    passes = preparation.scaled(column, mark) <= value
    first, second = ("<=", ">") if passes else ("<", ">=")
    return f"{first} {mark:.{_CUT_DIGITS}g}", f"{second} {mark:.{_CUT_DIGITS}g} or missing"


def branch_tests(node: Node, schema: Schema, preparation: Preparation | None) -> tuple[str, str]:
    """What sends a row to the first child, and what to the second."""
    if node.cut is None:
        subject, tests = f"P({schema.labels[schema.positive]})", _probability_test(node.threshold)
        return f"{subject} {tests[0]}", f"{subject} {tests[1]}"
    if preparation is None:
        return node.cut.text(schema), "otherwise"
    (cut,) = node.cut.conditions
    column = preparation.schema(schema).columns[cut.column]
    if column.categories and cut.categories:
        category = column.categories[cut.categories[0]]
        tests = (f"is {category}", f"is not {category}")
    else:
        tests = _number_test(cut.column, cut.up_to or 0.0, preparation)
    return f"{column.name} {tests[0]}", f"{column.name} {tests[1]}"


def _seen(inputs: Inputs, schema: Schema) -> list[str]:
    kept, words = len(inputs.source.columns), []
    if kept < len(schema.columns):
        words.append(f"the best {kept} columns")
    for part in inputs.parts:
        steps = ["pieces"] * part.coding.has_pieces + [
            f"{len(layer.offsets)} {_LAYERS[layer.bend][len(layer.offsets) > 1]}"
            for layer in part.layers
        ]
        words += [" of ".join(reversed(steps))] if steps else []
    terms = [f"[{term.text(schema)}]" for term in inputs.source.terms]
    more = [f"{len(terms) - _NAMED_TERMS} more such"] * (len(terms) > _NAMED_TERMS)
    return words + terms[:_NAMED_TERMS] + more


def node_facts(node: Node, schema: Schema) -> str:
    facts = [f"{node.rows} rows"]
    if len(schema.labels) == 2:
        facts.append(f"{node.positives} {schema.labels[schema.positive]}")
    if node.row_limit:
        facts.append(f"trained on a sample of {node.row_limit}")
    if node.smote_percent:
        facts.append(f"SMOTE +{node.smote_percent:.0f}%")
    if inherited := node.inherited(np.empty(0)):
        facts.append("with its parent's score")
        schema, _ = inherited.extend(schema, np.empty((0, len(schema.columns))))
    seen = _seen(node.inputs, schema) if node.inputs else []
    return ", ".join(facts) + f"; sees {', '.join(seen)}" * bool(seen)


def box(node: Node, schema: Schema, preparation: Preparation | None, labelled: bool) -> Box:
    """Where `labelled`, a side without a child decides the label."""
    ends, branches = [Box("leaf", "the probability above")] * 2, []
    if labelled:
        ends = [
            leaf(schema.labels, at, schema.positive)
            for at in (schema.positive, 1 - schema.positive)
        ]
    if labelled or any(node.children):
        sides = zip(branch_tests(node, schema, preparation), node.children, ends, strict=True)
        branches = [
            (test, box(child, schema, preparation, labelled) if child else end)
            for test, child, end in sides
        ]
    name = plain_name(node.learner.classname, node.learner.options)
    return Box("node", name, str(node.learner), node_facts(node, schema), branches)


def generations_bred(search: Mapping[str, Any]) -> int:
    return max(1, *(len(facts["best_by_generation"]) for facts in search["classes"])) - 1


def search_size(search: Mapping[str, Any]) -> str:
    bred = generations_bred(search)
    paying = not search["stopped_at"] and bred < search["generations"]
    count = f"{bred} of {search['generations']}" if paying else search["generations"]
    return (
        f"Protocol {search['protocol']}, metric {search['metric']}, {search['population']} trees, "
        f"{count} generation{'s' * (count != 1)}{', stopped early' * bool(search['stopped_at'])}."
    )


def features_line(schema: Schema, columns: Ints, ranking: Sequence[int] | None) -> str:
    names = [schema.columns[at].name for at in ranking or columns[:NAMED_FEATURES]]
    rest = len(columns) - len(names)
    listed = ", ".join(names) + f" and {rest} more" * (rest > 0)
    return f"Features{', from the most telling alone' * bool(ranking)}: {listed}"


def history(search: Mapping[str, Any], labels: Sequence[str], measure: str, shown: str) -> History:
    sign = 1 if search["protocol"] == "paper" else -1
    series = [
        Series(
            label,
            [None if best is None else sign * best for best in facts["best_by_generation"]],
            {heading: facts[key] for key, heading in _FACTS.items() if key in facts},
        )
        for label, facts in zip(labels, search["classes"], strict=True)
    ]
    return History(f"The chart shows {shown}.", measure, series)
