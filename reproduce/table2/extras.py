"""The tables of `--also`: the paper's other experiments, the cv protocol and the diagnostics."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import pandas as pd

from reproduce.markdown import markdown_table
from reproduce.table2.experiment import MEASURES, Record, column
from reproduce.table2.paper import MODELS, SCHEMES
from reproduce.table2.reductions import best_baseline, mean_reduction, reaching, split_reductions
from reproduce.table2.summary import Summary, paper_text, percent, reduction_text

Row: TypeAlias = dict[str, str]


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that was measured on one dataset."""

    summary: Summary
    variations: pd.DataFrame

    def of(self, variation: str, measure: str = "f1") -> pd.DataFrame:
        """Shaped as `Summary.f1`, and empty where the variation does not apply."""
        rows = self.variations[self.variations["variation"] == variation]
        scores = rows.pivot(index="split", columns="model", values=measure)
        return scores.reindex(columns=rows["model"].unique())


def _by_addons(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.drop(columns=[*MODELS, *SCHEMES], errors="ignore")


def _measures(evidence: Evidence) -> Iterator[Row]:
    records = pd.DataFrame(evidence.summary.records)
    for model in MODELS:
        means = {name: percent(records[column(model, name)].mean()) for name in MEASURES}
        yield {"Model": model, **{name.capitalize(): mean for name, mean in means.items()}}


def _folds(evidence: Evidence) -> Iterator[Row]:
    f1 = evidence.of("folds")
    means = {model: percent(f1[model].mean()) for model in MODELS}
    yield {**means, "Reduction": reduction_text(mean_reduction(f1))}


def _finalists(evidence: Evidence, names: Sequence[str], choice: str) -> Row:
    test, validation = evidence.of("finalists"), evidence.of("finalists", "validation_f1")
    cells = {
        name: f"{percent(test[name].mean())} ({percent(validation[name].mean())})" for name in names
    }
    return cells | {"Chosen": ", ".join(each[choice] for each in evidence.summary.records)}


def _schemes(evidence: Evidence) -> Iterator[Row]:
    held = evidence.of("finalists").columns  # A population under 4 cannot vote.
    yield _finalists(evidence, [name for name in SCHEMES if name in held], "scheme")


def _addons(evidence: Evidence) -> Iterator[Row]:
    yield _finalists(evidence, list(_by_addons(evidence.of("finalists")).columns), "addons")


def _times(evidence: Evidence) -> Iterator[Row]:
    seconds = evidence.of("times", "seconds")
    yield {model: f"{seconds[model].iloc[0]:.1f}" for model in MODELS}


def _beside_ours(heading: str, ours: str, variation: str, evidence: Evidence) -> Iterator[Row]:
    """Another OmniGA against the same baselines."""
    usual = evidence.summary.f1()
    for name, f1 in {
        ours: usual,
        variation: usual.assign(OmniGA=evidence.of(variation)["OmniGA"]),
    }.items():
        yield {
            heading: name,
            **_outcome(f1, evidence),
            "By split": ", ".join(map(reduction_text, split_reductions(f1))),
            "Splits that reach the paper's": reaching(f1, evidence.summary.entry),
        }


def _outcome(f1: pd.DataFrame, evidence: Evidence) -> Row:
    return {
        "Best baseline's F1": percent(best_baseline(f1).mean()),
        "OmniGA's F1": percent(f1["OmniGA"].mean()),
        "Reduction": reduction_text(mean_reduction(f1)),
        "Paper's": paper_text(evidence.summary.entry),
    }


def _diagnostics(evidence: Evidence) -> Iterator[Row]:
    def chosen_by_test(f1: pd.DataFrame) -> pd.DataFrame:
        return f1.assign(OmniGA=_by_addons(f1).max(axis=1))

    ours = evidence.of("finalists")
    cases = {"None: our result": ours, "Chosen by test score": chosen_by_test(ours)}
    for variation, name in (("ranked-first", "Ranked first"), ("larger-class", "Larger class")):
        if not (f1 := evidence.of(variation)).empty:
            cases |= {name: f1, f"{name}, chosen by test score": chosen_by_test(f1)}
    cases["Baselines' thresholds tuned"] = evidence.of("tuned-threshold").assign(
        OmniGA=ours["OmniGA"]
    )
    for name, f1 in cases.items():
        yield {"Change": name, **_outcome(f1, evidence)}


@dataclass(frozen=True)
class Extra:
    title: str
    legend: str
    variations: tuple[str, ...]
    rows: Callable[[Evidence], Iterator[Row]]


def _guess(variation: str, title: str) -> Extra:
    """Another guess at what the paper leaves unsaid."""
    rows = partial(_beside_ours, "Change", "none", variation)
    return Extra(title, "A diagnostic, not a result.", (variation,), rows)


_FINALISTS_LEGEND = (
    "Mean test F1 in percent, with validation F1 in brackets, and each split's choice."
)
EXTRAS = {
    "cv": Extra(
        "The paper's protocol and the cv protocol",
        "Both against the same baselines. A single split is judged against its own best one.",
        ("cv",),
        partial(_beside_ours, "Protocol", "paper", "cv"),
    ),
    "measures": Extra("Other measures", "Means on the test rows, in percent.", (), _measures),
    "folds": Extra(
        "3-fold cross-validation", "Mean F1 in percent, on stratified folds.", ("folds",), _folds
    ),
    "schemes": Extra("Prediction schemes", _FINALISTS_LEGEND, ("finalists",), _schemes),
    "addons": Extra("Add-ons", _FINALISTS_LEGEND, ("finalists",), _addons),
    "times": Extra(
        "Running times", "Seconds to tune on the first split, with no cache.", ("times",), _times
    ),
    "diagnostics": Extra(
        "Diagnostics, which are not results",
        "What a change of method would do to the row of Table 2. Ranking features on all rows "
        "first, and choosing among the add-on combinations by test score, both leak the test "
        "labels.",
        ("finalists", "ranked-first", "larger-class", "tuned-threshold"),
        _diagnostics,
    ),
    "ties": _guess("ties", "Ties going to the ensembles"),
    "refit": _guess("refit", "A final refit on the validation rows too"),
    "tenfold": _guess("tenfold", "A search ten times as large"),
}
# The tenfold search would take longer than all the others together.
ALL = [name for name in EXTRAS if name != "tenfold"]


def variations_for(extras: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(name for extra in extras for name in EXTRAS[extra].variations))


def markdown(extras: Sequence[str], summaries: Sequence[Summary], rows: Sequence[Record]) -> str:
    variations = pd.DataFrame(rows) if rows else pd.DataFrame(columns=["dataset"])
    sets = [
        Evidence(each, variations[variations["dataset"] == each.entry.name]) for each in summaries
    ]
    sections = []
    for extra in (EXTRAS[name] for name in extras):
        table = [{"Set": each.summary.name, **row} for each in sets for row in extra.rows(each)]
        lines = markdown_table(list(table[0]), [list(row.values()) for row in table])
        sections += [f"## {extra.title}", extra.legend, lines]
    return "\n\n".join(sections)
