"""The stored results as Markdown. Differences are paired, with standard errors over the sets."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.accuracy.runs import COSTS
from reproduce.markdown import markdown_table

_PAIRS = [
    *(("cv", other) for other in ("released", "catboost", "forest", "single-nodes")),
    *(("breeding", other) for other in ("cv", "random-search")),
    *(("readable", other) for other in ("cv", "lasso", "figs", "greedy")),
]


def _subsets(results: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "all real sets", results[results["suite"] != "generated"]
    for suite, rows in results.groupby("suite"):
        yield str(suite), rows
        if rows["classes"].min() == 2 < rows["classes"].max():
            yield f"{suite}, two classes", rows[rows["classes"] == 2]
            yield f"{suite}, more classes", rows[rows["classes"] > 2]


def _row(rows: pd.DataFrame, method: str, other: str) -> list[str] | None:
    measures = ["log_loss", "auc", "f1", *COSTS]
    own, theirs = (
        rows[rows["method"] == each].set_index(["dataset", "split"]) for each in (method, other)
    )
    own, theirs = own[measures].align(theirs[measures], join="inner", axis=0)
    if own.empty:
        return None
    gaps, ratios = (
        (each).groupby("dataset").mean() for each in (own - theirs, np.log(own / theirs))
    )
    loss = ratios["log_loss"]
    cells = [
        str(len(gaps)),
        f"{np.expm1(loss.mean()):+.1%} ± {100 * loss.sem():.1f}",
        f"{sum(loss < 0)}",
        ", ".join(f"{each['auc'].groupby('dataset').mean().mean():.3f}" for each in (own, theirs)),
        *(f"{gaps[each].mean():+.4f} ± {gaps[each].sem():.4f}" for each in ("auc", "f1")),
        f"{gaps['auc'].median():+.4f}",
        *(f"{np.exp(ratios[each].mean()):.2f}" for each in COSTS),
    ]
    return ["" if cell.lstrip("+").startswith("nan") else cell for cell in cells]


def summarise(results: pd.DataFrame) -> str:
    headings = ["Suite", "Sets", "Log loss", "Lower on", "AUCs", "AUC", "F1", "Median AUC", *COSTS]
    parts = []
    for method, other in _PAIRS:
        rows = [
            [name, *row] for name, each in _subsets(results) if (row := _row(each, method, other))
        ]
        if rows:
            parts += [f"## {method} against {other}", markdown_table(headings, rows)]
    medians = results.groupby("method")[COSTS].median().dropna(how="all")
    rows = [[name, *(f"{x:.3g}" * (x > 0) for x in row)] for name, *row in medians.itertuples()]
    return "\n\n".join([*parts, "## Median costs", markdown_table(["Method", *COSTS], rows)])
