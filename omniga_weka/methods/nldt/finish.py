"""The last steps for a winning rule: the best threshold on all rows, and short numbers."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from omniga_weka.methods.nldt.rows import NodeRows, gini, split_impurity
from omniga_weka.methods.nldt.rule import Rule, count_exponents

# A smaller gap or gain could be rounding error.
_NEGLIGIBLE = 1e-12


class _Cut(NamedTuple):
    rule: Rule
    impurity: float
    margin: float


def finish_rule(rule: Rule, rows: NodeRows) -> Rule | None:
    """The rule with its threshold midway between two rows. None if no threshold helps."""
    best = _best_cut(_without_modulus(rule), rows)
    if rule.centre is not None:
        # A band with nothing beyond one edge would mislead a reader, and misjudge rows out there.
        band = _best_cut(rule, rows)
        if band.impurity < best.impurity - _NEGLIGIBLE:
            best = band
    if best.impurity > gini(rows.totals) * (1 - _NEGLIGIBLE):
        return None
    return _shorten(best.rule, best.margin, rows)


def _without_modulus(rule: Rule) -> Rule:
    if count_exponents(rule.terms) > 1:
        return replace(rule, centre=None)
    # Every power of one feature puts the rows in the same order, or its reverse.
    [[(feature, _)]] = rule.terms
    return replace(rule, terms=(((feature, 1),),), centre=None)


def _best_cut(rule: Rule, rows: NodeRows) -> _Cut:
    sides = rule.left_side(rows.scaled)
    order = np.argsort(sides, kind="stable")
    left = np.cumsum(rows.class_weights[:, order], axis=1)
    impurity = split_impurity(left[:, :-1], left[:, -1], rows.least_side)
    gaps = np.diff(sides[order])
    impurity[gaps <= _NEGLIGIBLE * (1 + np.abs(sides[order[1:]]))] = 1
    cut = np.lexsort((-gaps, impurity))[0]
    margin = float(gaps[cut]) / 2
    threshold = float(sides[order[cut]]) + margin
    return _Cut(replace(rule, threshold=threshold), float(impurity[cut]), margin)


def _shorten(rule: Rule, margin: float, rows: NodeRows) -> Rule:
    """The fewest digits that keep every row on its side, by three quarters of the margin."""
    direction = np.where(rule.holds(rows.scaled), -1, 1)
    for digits in range(2, 17):
        short = Rule(
            rule.terms,
            tuple(_significant(weight, digits) for weight in rule.weights),
            None if rule.centre is None else _significant(rule.centre, digits),
            _significant(rule.threshold, digits),
        )
        if (direction * (short.left_side(rows.scaled) - short.threshold)).min() >= 0.75 * margin:
            return short
    return rule


def _significant(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")
