"""The stored results as Markdown. Each comparison covers the splits that both sides have run."""

import pandas as pd

from benchmarks.accuracy.data import REGIME_SETS
from reproduce.markdown import markdown_table

_MEASURES = ["f1", "auc", "log_loss", "seconds"]


def _markdown(table: pd.DataFrame) -> str:
    rows = [list(map(str, row)) for row in table.itertuples()]
    return markdown_table([table.index.name, *table.columns], rows)


def _with_best_tuned(results: pd.DataFrame) -> pd.DataFrame:
    """Adds the tuned Weka learner that is best on validation, with the time of all four."""
    tuned = results[results["method"].str.startswith("tuned-")]
    by_split = tuned.groupby(["dataset", "split"])
    best = tuned.assign(seconds=by_split["seconds"].transform("sum"), method="best-tuned-weka")
    return pd.concat([results, best.loc[by_split["validation_f1"].idxmax()]])


def _against_cv(results: pd.DataFrame) -> pd.DataFrame:
    cv = results[results["method"] == "cv"]
    rows = {}
    for method, runs in results.groupby("method"):
        pairs = runs.merge(cv, on=["dataset", "split"], suffixes=("", "_cv"))
        sets = pairs.groupby("dataset")[[*_MEASURES, *(f"{each}_cv" for each in _MEASURES)]].mean()
        lead = sets["f1_cv"] - sets["f1"]
        rows[method] = {
            "sets": len(sets),
            "fits": len(pairs),
            "F1": f"{sets['f1'].mean():.3f}",
            "cv's F1": f"{sets['f1_cv'].mean():.3f}",
            "cv wins-ties-losses": f"{sum(lead > 0)}-{sum(lead == 0)}-{sum(lead < 0)}",
            "cv's median error cut": f"{(lead / (1 - sets['f1'])).median():.1%}",
            "cv's worst set": f"{lead.min():+.3f}",
            "AUC": f"{sets['auc'].mean():.3f}",
            "cv's AUC": f"{sets['auc_cv'].mean():.3f}",
            "log loss": f"{sets['log_loss'].mean():.3f}",
            "cv's log loss": f"{sets['log_loss_cv'].mean():.3f}",
            "median s": f"{sets['seconds'].median():.1f}" if sets["seconds"].notna().all() else "",
            "cv's median s": f"{sets['seconds_cv'].median():.1f}",
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def summarise(results: pd.DataFrame) -> str:
    results = _with_best_tuned(results)
    by_set = results.pivot_table(index="dataset", columns="method", values="f1")
    parts = []
    for title, generated in (("Real data", False), ("Generated data with regimes", True)):
        chosen = results[results["dataset"].isin(REGIME_SETS) == generated]
        if (chosen["method"] == "cv").any():
            parts += [f"## {title}", _markdown(_against_cv(chosen))]
    f1 = by_set.map(lambda value: "" if pd.isna(value) else f"{value:.3f}")
    return "\n\n".join([*parts, "## Mean F1 over the splits that each has run", _markdown(f1)])
