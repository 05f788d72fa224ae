"""An OmniGA model as a View, with the user's column names and units."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from omniga_weka.core.metrics import METRICS
from omniga_weka.core.table import Schema
from omniga_weka.core.view import (
    Box,
    Drawing,
    History,
    Section,
    Series,
    leaf,
)
from omniga_weka.methods.omniga.ensemble import Ensemble
from omniga_weka.methods.omniga.preparation import Preparation
from omniga_weka.methods.omniga.tree import Cut, Node

_NAMED_FEATURES = 30
_CUT_DIGITS = 12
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


def _box(node: Node, schema: Schema, preparation: Preparation, labelled: bool) -> Box:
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
            (test, _box(child, schema, preparation, labelled) if child else end)
            for test, child, end in sides
        ]
    name, _, options = str(node.learner).partition(" ")
    return Box("node", name, options, node_facts(node, schema), branches)


def _scheme(ensemble: Ensemble, schema: Schema) -> str:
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


def _drawings(ensemble: Ensemble, schema: Schema, fold: int) -> Iterator[Drawing]:
    preparation, blended = ensemble.preparations[fold], ensemble.scheme == "blend"
    total = sum(member.weight for member in ensemble.members)
    if ensemble.forest:
        yield Drawing("Over the trees", _box(ensemble.forest, schema, preparation, False))
    for number, member in enumerate(ensemble.members, 1):
        title = f"Tree {number}" + (f", fold {fold + 1}" if fold else "")
        title += f", weight {member.weight / total:.0%}" if blended else ""
        yield Drawing(title, _box(member.trees[fold], schema, preparation, not blended))


def _size(search: Mapping[str, Any]) -> str:
    return (
        f"Protocol {search['protocol']}, metric {search['metric']}, {search['population']} trees, "
        f"{search['generations']} generations{', stopped early' if search['stopped_at'] else ''}."
    )


def sections(
    schema: Schema, ensembles: Sequence[Ensemble], search: Mapping[str, Any]
) -> Iterator[Section]:
    yield Section(summary=[_size(search)])
    for ensemble, own in zip(ensembles, schema.two_class_schemas(), strict=True):
        names = [schema.columns[index].name for index in ensemble.preparations[0].columns]
        rest, folds = len(names) - _NAMED_FEATURES, range(1, len(ensemble.preparations))
        features = ", ".join(names[:_NAMED_FEATURES]) + f" and {rest} more" * (rest > 0)
        yield Section(
            f"{own.labels[1]} against the rest" if len(ensembles) > 1 else "",
            [_scheme(ensemble, own), f"Features: {features}"],
            list(_drawings(ensemble, own, 0)),
            [each for fold in folds for each in _drawings(ensemble, own, fold)],
        )


def history(schema: Schema, search: Mapping[str, Any]) -> History:
    if search["protocol"] == "cv":
        sign, measure = -1, "Brier score"
        shown = "the out-of-fold Brier score of the best tree so far; lower is better"
    else:
        sign, measure = 1, f"Validation {METRICS[search['metric']].title}"
        shown = "the validation score of the best tree so far, in the search that won"
    series = [
        Series(
            own.labels[own.positive],
            [None if best is None else sign * best for best in facts["best_by_generation"]],
            {heading: facts[key] for key, heading in _FACTS.items() if key in facts},
        )
        for own, facts in zip(schema.two_class_schemas(), search["classes"], strict=True)
    ]
    return History(f"The chart shows {shown}.", measure, series)
