"""A tree as a View, from which a reader can work out every prediction."""

from collections.abc import Sequence

import numpy as np

from omniga_weka.core.table import Schema
from omniga_weka.core.view import (
    Box,
    Drawing,
    History,
    Section,
    Series,
    leaf,
)
from omniga_weka.methods.ccea.rules import Condition, exact_text
from omniga_weka.methods.nldt.features import CEILING, FLOOR, Cut, Feature, Indicator, Scaled
from omniga_weka.methods.nldt.rule import Rule, count_exponents
from omniga_weka.methods.nldt.tree import Leaf, Node, RuleSearch, leaves_of, rules_of

_CHARTED_NODES = 7  # As many as the charts have colours.


def tree_section(schema: Schema, features: Sequence[Feature], root: Node) -> Section:
    rules = list(rules_of(root))
    sizes = [count_exponents(rule.terms) for rule in rules]
    summary = (
        f"Nonlinear decision tree for {schema.target!r}: "
        f"{_counted(len(sizes), 'rule')}, {_counted(sum(sizes), 'non-zero exponent')}"
    )
    formulas = [rule for rule in rules if _plain_test(rule, features, schema) is None]
    in_formulas = sorted({at for rule in formulas for term in rule.terms for at, _ in term})
    lines = [f"where each z is kept between {FLOOR:g} and {CEILING:g}, and"] if formulas else []
    for feature in (features[at] for at in in_formulas):
        lines.append(f"    {_symbol(schema, feature)} = {_definition(schema, feature)}")
    if len(formulas) < len(rules):
        lines.append("A missing value fails a test of one column, unless the test says `missing`.")
    drawing = Drawing("", _box(root, features, schema))
    return Section("", [summary], [drawing], listing="\n".join(lines))


def _box(node: Node, features: Sequence[Feature], schema: Schema) -> Box:
    rows = sum(sum(each.totals) for each in leaves_of(node))
    if isinstance(node, Leaf):
        facts = f"{node.totals[node.label]:.7g} of {rows:.7g} training rows"
        return leaf(schema.labels, node.label, schema.positive, facts)
    yes, no = (_box(side, features, schema) for side in (node.left, node.right))
    if test := _plain_test(node.rule, features, schema):
        yes, no = no, yes
    title = test or _formula(node.rule, [_symbol(schema, feature) for feature in features])
    return Box("formula", title, "", f"{rows:.7g} rows", [("yes", yes), ("no", no)])


def _plain_test(rule: Rule, features: Sequence[Feature], schema: Schema) -> str | None:
    """The test of one column that passes just where the rule does not hold, if there is one."""
    if rule.only_feature is None or isinstance(feature := features[rule.only_feature], Scaled):
        return None
    failed_then_passed = np.tile([1.0, 2.0], (len(features), 1))
    return _test(schema, feature) if list(rule.holds(failed_then_passed)) == [True, False] else None


def _test(schema: Schema, feature: Cut | Indicator) -> str:
    if isinstance(feature, Cut):
        return feature.test.text(schema) + " or missing" * feature.or_missing
    if feature.category is None:
        return f"{schema.columns[feature.column].name} is missing"
    return Condition(feature.column, (feature.category,)).text(schema)


def history(searches: Sequence[RuleSearch]) -> History | None:
    largest = sorted(searches, key=lambda search: -search.rows)[:_CHARTED_NODES]
    which = "each" if len(largest) == len(searches) else f"the {len(largest)} largest"
    summary = (
        f"Nodes searched before pruning: {len(searches)}. The chart shows the impurity that "
        f"the best rule so far leaves at {which}. It can rise when a shorter rule takes the lead."
    )
    series = [
        Series(
            f"a rule on {each.rows:,.0f} rows",
            each.impurities,
            {
                "Generations": len(each.impurities),
                "Exponents": each.exponents[-1],
                "Impurity": f"{each.impurities[-1]:.3f}",
            },
        )
        for each in largest
    ]
    return History(summary, "Gini impurity", series) if series else None


def _formula(rule: Rule, names: list[str]) -> str:
    total = ""
    for weight, term in zip(rule.weights, rule.terms, strict=True):
        factors = [names[feature] + (f"^{power}" if power != 1 else "") for feature, power in term]
        if weight != 1:
            factors.insert(0, exact_text(abs(weight)))
        total += (" - " if weight < 0 else " + ") + " * ".join(factors)
    total = total.removeprefix(" + ")
    if rule.centre is not None:
        total = f"abs({total}{_minus(rule.centre)})"
    return f"{total} <= {exact_text(rule.threshold)}"


def _symbol(schema: Schema, feature: Feature) -> str:
    return f"z[{_subject(schema, feature)}]"


def _subject(schema: Schema, feature: Feature) -> str:
    column = schema.columns[feature.column]
    if isinstance(feature, Cut):
        return _test(schema, feature)
    if isinstance(feature, Scaled):
        return repr(column.name)
    if feature.category is None or column.categories is None:
        return f"{column.name!r} is missing"
    return f"{column.name!r} is {column.categories[feature.category]!r}"


def _definition(schema: Schema, feature: Feature) -> str:
    subject = _subject(schema, feature)
    if not isinstance(feature, Scaled):
        return f"2 if {subject} else 1"
    shifted = f"({subject}{_minus(feature.low)})" if feature.low else subject
    span, fill = exact_text(feature.span), exact_text(feature.fill)
    return f"1 + {shifted} / {span}  (missing counts as {fill})"


def _minus(number: float) -> str:
    return f" {'+' if number < 0 else '-'} {exact_text(abs(number))}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
