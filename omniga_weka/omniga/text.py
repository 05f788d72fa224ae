"""An OmniGA model in words, with the user's column names and units."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from omniga_weka.data.table import Schema
from omniga_weka.omniga.ensemble import Ensemble
from omniga_weka.omniga.preparation import Preparation
from omniga_weka.omniga.tree import Cut, Node

_NAMED_FEATURES = 30
_CUT_DIGITS = 12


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


def _number_test(cut: Cut, preparation: Preparation) -> tuple[str, str]:
    """A cut in the user's units. A row that ties with the mark goes where scaling takes it."""
    exact = preparation.original_units(cut.column, cut.value)
    size = max(abs(exact), abs(preparation.centres[cut.column]), preparation.spreads[cut.column])
    mark = round(exact, _CUT_DIGITS - 1 - math.floor(math.log10(size))) + 0.0
    passes = preparation.scaled(cut.column, mark) <= cut.value
    first, second = ("<=", ">") if passes else ("<", ">=")
    return f"{first} {mark:.{_CUT_DIGITS}g}", f"{second} {mark:.{_CUT_DIGITS}g} or missing"


def branch_tests(node: Node, schema: Schema, preparation: Preparation) -> tuple[str, str]:
    """What sends a row to the first child, and what to the second."""
    if node.cut is None:
        subject, tests = f"P({schema.labels[schema.positive]})", _probability_test(node.threshold)
    elif (column := preparation.schema(schema).columns[node.cut.column]).categories:
        category = column.categories[int(node.cut.value)]
        subject, tests = column.name, (f"is {category}", f"is not {category}")
    else:
        subject, tests = column.name, _number_test(node.cut, preparation)
    return f"{subject} {tests[0]}", f"{subject} {tests[1]}"


def node_facts(node: Node, schema: Schema) -> str:
    facts = [f"{node.rows} rows", f"{node.positives} {schema.labels[schema.positive]}"]
    if node.row_limit:
        facts.append(f"trained on a sample of {node.row_limit}")
    if node.smote_percent:
        facts.append(f"SMOTE +{node.smote_percent:.0f}%")
    if node.parent_threshold is not None:
        facts.append("with its parent's score")
    return ", ".join(facts)


def _branches(
    node: Node, schema: Schema, preparation: Preparation, labelled: bool
) -> Iterator[str]:
    """The lines below a node. Where `labelled`, a side without a child decides the label."""
    if not labelled and not any(node.children):
        return
    labels = (schema.labels[schema.positive], schema.labels[1 - schema.positive])
    tests = branch_tests(node, schema, preparation)
    for side, child in enumerate(node.children):
        stem, indent = ("|- ", "|  ") if side == 0 else ("`- ", "   ")
        if child is None:
            yield f"{stem}{tests[side]}: {labels[side] if labelled else 'the probability above'}"
            continue
        yield f"{stem}{tests[side]}: {child.learner} ({node_facts(child, schema)})"
        yield from (indent + line for line in _branches(child, schema, preparation, labelled))


def scheme_in_words(ensemble: Ensemble, schema: Schema) -> str:
    count = len(ensemble.members)
    if ensemble.forest:
        return f"{ensemble.forest.learner} over the outputs of {count} trees."
    if ensemble.scheme == "blend":
        return (
            f"A calibrated blend of {count} tree{'s' * (count > 1)}, each grown on "
            f"{len(ensemble.preparations)} folds (the first fold is shown). The threshold for "
            f"{schema.labels[schema.positive]} is {ensemble.threshold:.3g}."
        )
    return f"A majority vote of {count} trees." if ensemble.scheme == "vote" else "One tree."


def _ensemble_lines(ensemble: Ensemble, schema: Schema) -> Iterator[str]:
    preparation, blended = ensemble.preparations[0], ensemble.scheme == "blend"
    names = [schema.columns[index].name for index in preparation.columns]
    rest = len(names) - _NAMED_FEATURES
    yield scheme_in_words(ensemble, schema)
    yield f"Features: {', '.join(names[:_NAMED_FEATURES])}" + (f" and {rest} more" * (rest > 0))
    total = sum(member.weight for member in ensemble.members)
    for number, member in enumerate(ensemble.members, 1):
        root = member.trees[0]
        yield f"\nTree {number}" + (f", weight {member.weight / total:.0%}" if blended else "")
        yield f"{root.learner} ({node_facts(root, schema)})"
        yield from _branches(root, schema, preparation, labelled=not blended)


def describe(schema: Schema, ensembles: Sequence[Ensemble], search: Mapping[str, Any]) -> str:
    lines = [
        f"Protocol {search['protocol']}, metric {search['metric']}, {search['population']} "
        f"strings, {search['generations']} generations"
        + (", stopped early." if search["stopped_at"] else ".")
    ]
    for ensemble, two_classes in zip(ensembles, schema.two_class_schemas(), strict=True):
        if len(ensembles) > 1:
            lines.append(f"\n== {two_classes.labels[1]} against the rest ==")
        lines += _ensemble_lines(ensemble, two_classes)
    return "\n".join(lines)
