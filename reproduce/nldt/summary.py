"""The results as Markdown tables."""

from collections.abc import Callable

import pandas as pd

from reproduce.markdown import markdown_table
from reproduce.nldt.methods import METHODS

_CAVEAT = """\
All sets but Wisconsin and WDBC come from our own generators, and the paper's tables were not
recovered, so these figures cannot be compared with the published ones. Each cell is the mean and
standard deviation over stratified 70/30 splits, with the number of splits in brackets."""
_COMPLEXITY = """\
Splits for CART, support vectors for SVM, effective degrees of freedom for GAM, internal nodes
for GP, and non-zero exponents in the whole tree for NLDT."""


def summarise(runs: pd.DataFrame) -> str:
    sections = [
        "# NLDT beside CART, SVM, GAM and GP",
        _CAVEAT,
        "## Test accuracy, %",
        _by_method(runs, lambda cell: _spread(cell.accuracy, 2)),
        "## Complexity",
        _COMPLEXITY,
        _by_method(runs, lambda cell: _spread(cell.complexity, 1)),
        "## Median processor seconds a fit",
        _by_method(runs, lambda cell: f"{cell.seconds.median():.2f}"),
    ]
    trees = runs[runs.method == "NLDT"]
    if len(trees):
        rows = [
            [str(name), f"{cell.rules.median():g}", _spread(cell.rules, 2), _per_rule(cell)]
            for name, cell in trees.groupby("dataset", sort=False)
        ]
        header = ["Set", "Median rules", "Rules", "Exponents a rule"]
        sections += ["## NLDT's rules", markdown_table(header, rows)]
    return "\n\n".join(sections) + "\n"


def _per_rule(cell: pd.DataFrame) -> str:
    return _spread(cell.complexity / cell.rules.clip(lower=1), 2)


def _spread(values: "pd.Series[float]", decimals: int) -> str:
    deviation = f" ± {values.std():.{decimals}f}" if len(values) > 1 else ""
    return f"{values.mean():.{decimals}f}{deviation} ({len(values)})"


def _by_method(runs: pd.DataFrame, show: Callable[[pd.DataFrame], str]) -> str:
    rows = []
    for name, results in runs.groupby("dataset", sort=False):
        cells = (results[results.method == method] for method in METHODS)
        rows.append([str(name), *(show(cell) if len(cell) else "not run" for cell in cells)])
    return markdown_table(["Set", *METHODS], rows)
