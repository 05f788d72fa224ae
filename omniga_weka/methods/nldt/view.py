"""A tree as a View, from which a reader can work out every prediction."""

from collections.abc import Sequence

from omniga_weka.core.table import Schema
from omniga_weka.core.view import (
    Box,
    Drawing,
    History,
    Section,
    Series,
    leaf,
)
from omniga_weka.methods.nldt.features import CEILING, FLOOR, Feature, Scaled
from omniga_weka.methods.nldt.rule import Rule, count_exponents
from omniga_weka.methods.nldt.tree import Leaf, Node, RuleSearch, leaves_of, rules_of

_CHARTED_NODES = 7  # As many as the charts have colours.


def tree_section(schema: Schema, features: Sequence[Feature], root: Node) -> Section:
    sizes = [count_exponents(rule.terms) for rule in rules_of(root)]
    names = [f"z[{subject_of(schema, feature)}]" for feature in features]
    summary = (
        f"Nonlinear decision tree for {schema.target!r}: "
        f"{_counted(len(sizes), 'rule')}, {_counted(sum(sizes), 'non-zero exponent')}"
    )
    lines = [f"where each z is kept between {FLOOR:g} and {CEILING:g}, and"] + [
        f"    {name} = {_definition(schema, feature)}"
        for name, feature in zip(names, features, strict=True)
    ]
    drawing = Drawing("", _box(root, names, schema))
    return Section("", [summary], [drawing], listing="\n".join(lines) if features else "")


def _box(node: Node, names: list[str], schema: Schema) -> Box:
    rows = sum(sum(each.totals) for each in leaves_of(node))
    if isinstance(node, Leaf):
        facts = f"{node.totals[node.label]:.7g} of {rows:.7g} training rows"
        return leaf(schema.labels, node.label, schema.positive, facts)
    branches = [("yes", _box(node.left, names, schema)), ("no", _box(node.right, names, schema))]
    return Box("formula", condition(node.rule, names), "", f"{rows:.7g} rows", branches)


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


def condition(rule: Rule, names: list[str]) -> str:
    total = ""
    for weight, term in zip(rule.weights, rule.terms, strict=True):
        factors = [names[feature] + (f"^{power}" if power != 1 else "") for feature, power in term]
        if weight != 1:
            factors.insert(0, _number(abs(weight)))
        total += (" - " if weight < 0 else " + ") + " * ".join(factors)
    total = total.removeprefix(" + ")
    if rule.centre is not None:
        total = f"abs({total}{_minus(rule.centre)})"
    return f"{total} <= {_number(rule.threshold)}"


def subject_of(schema: Schema, feature: Feature) -> str:
    column = schema.columns[feature.column]
    if isinstance(feature, Scaled):
        return repr(column.name)
    if feature.category is None or column.categories is None:
        return f"{column.name!r} is missing"
    return f"{column.name!r} is {column.categories[feature.category]!r}"


def _definition(schema: Schema, feature: Feature) -> str:
    subject = subject_of(schema, feature)
    if not isinstance(feature, Scaled):
        return f"2 if {subject} else 1"
    shifted = f"({subject}{_minus(feature.low)})" if feature.low else subject
    return f"1 + {shifted} / {_number(feature.span)}  (missing counts as {_number(feature.fill)})"


def _minus(number: float) -> str:
    return f" {'+' if number < 0 else '-'} {_number(abs(number))}"


def _number(number: float) -> str:
    return repr(number).removesuffix(".0")


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
