"""Error reductions from test F1, which has a row for each split and a column for each model."""

import pandas as pd

from reproduce.table2.experiment import error_reduction_pct
from reproduce.table2.paper import BASELINES, Entry


def best_baseline(f1: pd.DataFrame) -> "pd.Series[float]":
    """Each split's F1 of the baseline that has the best mean."""
    return f1[f1[list(BASELINES)].mean().idxmax()]


def mean_reduction(f1: pd.DataFrame) -> float | None:
    return error_reduction_pct(best_baseline(f1).mean(), f1["OmniGA"].mean())


def split_reductions(f1: pd.DataFrame) -> list[float | None]:
    """Each split against its own best baseline, as the paper judged its one split."""
    return [mean_reduction(f1.loc[[split]]) for split in f1.index]


def standard_error(f1: pd.DataFrame) -> float | None:
    """Of `mean_reduction` over the choice of splits. It is a ratio of means: the delta method."""
    reduction, baseline = mean_reduction(f1), best_baseline(f1)
    if reduction is None or len(f1) < 2:
        return None
    residuals = 100 * (f1["OmniGA"] - baseline) - reduction * (1 - baseline)
    return float(residuals.std() / len(f1) ** 0.5 / (1 - baseline.mean()))


def reaching(f1: pd.DataFrame, entry: Entry) -> str:
    if entry.reduction_pct is None:
        return ""
    splits = split_reductions(f1)
    return f"{sum(x is not None and x >= entry.reduction_pct for x in splits)} of {len(splits)}"
