"""A dataset's row of Table 2, over all its splits, and that row as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, mode

import pandas as pd

from reproduce.markdown import escaped, markdown_table
from reproduce.table2.datasets import STAND_IN, SUPPLIED
from reproduce.table2.experiment import Record, best_baselines, column, error_reduction_pct
from reproduce.table2.paper import ENTRIES, MODELS, Entry
from reproduce.table2.reductions import mean_reduction, reaching, split_reductions, standard_error

_HEADINGS = ["Set", *MODELS, "Best", "Ours", "Paper", "Add-ons", "Scheme", "Time"]
# Fixed widths, since rows appear one at a time. They add up to 80.
_TERMINAL_ROW = "{:<4}{:>6}{:>6}{:>6}{:>6}{:>7}  {:<6}{:>6}{:>7} {:<11} {:<6}{:>5}"
_MARKS = {STAND_IN: "*", SUPPLIED: "+"}


@dataclass(frozen=True)
class Summary:
    entry: Entry
    records: Sequence[Record]

    @property
    def name(self) -> str:
        return self.entry.name + _MARKS.get(self.records[0]["data"], "")

    def scores(self, model: str) -> list[float]:
        return [record[column(model, "f1")] for record in self.records]

    def f1(self) -> pd.DataFrame:
        """Test F1, with a row for each split and a column for each model."""
        return pd.DataFrame({model: self.scores(model) for model in MODELS})

    def cells(self) -> list[str]:
        """F1 is the mean over splits, and the reduction follows from those means."""
        f1 = {model: fmean(self.scores(model)) for model in MODELS}
        best = best_baselines(f1)
        reduction = error_reduction_pct(f1[best[0]], f1["OmniGA"])
        return [
            self.name,
            *(percent(f1[model]) for model in MODELS),
            best[0] if len(best) == 1 else f"{len(best)} tied",
            reduction_text(reduction),
            paper_text(self.entry),
            mode(record["addons"] for record in self.records),
            mode(record["scheme"] for record in self.records),
            duration(sum(record["seconds"] for record in self.records)),
        ]


def in_order(summaries: Sequence[Summary]) -> list[Summary]:
    """The paper's order of rows, and then the user's files."""
    places = {key: place for place, key in enumerate(ENTRIES)}
    return sorted(summaries, key=lambda summary: places.get(summary.entry.key, len(places)))


def spread(sets: Sequence[tuple[str, Entry, pd.DataFrame]]) -> str:
    """What luck can do: a table of each named set's single splits."""
    rows = []
    for name, entry, f1 in sets:
        defined = [each for each in split_reductions(f1) if each is not None]
        figures = (mean_reduction(f1), standard_error(f1), max(defined, default=None))
        gains = f"{sum(each > 0 for each in defined)} of {len(f1)}"
        rows.append([name, *map(reduction_text, figures), gains, reaching(f1, entry)])
    headings = ["Set", "Ours", "Std. error", "Best split", "Gains", "Reach the paper's"]
    legend = "Single splits, each against its own best baseline. The standard error is of Ours."
    return f"{legend}\n\n{markdown_table(headings, rows)}"


def spread_of(summaries: Sequence[Summary]) -> list[str]:
    """Lines for `spread`, if there are several splits."""
    sets = [(each.name, each.entry, each.f1()) for each in in_order(summaries)]
    return [spread(sets), ""] if sets and len(summaries[0].records) > 1 else []


def paper_text(entry: Entry) -> str:
    return "" if entry.reduction_pct is None else f"{entry.reduction_pct:.2f}"


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def reduction_text(reduction_pct: float | None) -> str:
    return "n/a" if reduction_pct is None else f"{reduction_pct:.1f}"


def duration(seconds: float) -> str:
    if seconds < 99.5:
        return f"{seconds:.0f}s"
    return f"{seconds / 60:.0f}m" if seconds < 99.5 * 60 else f"{seconds / 3600:.1f}h"


def introduction(settings: str, splits: int) -> str:
    seeds = "one split (seed 0)" if splits == 1 else f"{splits} splits (seeds 0 to {splits - 1})"
    search = {
        "default": "The full search",
        "quick": "A quick look, not the full search,",
    }.get(settings, f"Your settings ({settings})")
    return f"{search} on {seeds}."


def footnotes(summaries: Sequence[Summary]) -> list[str]:
    notes = ["Ours, Paper: the percentage of the best baseline's F1 error that OmniGA removes."]
    firsts = [summary.records[0] for summary in summaries]
    positives = ", ".join(f"{first['dataset']} {first['positive']!r}" for first in firsts)
    notes.append(f"F1 is that of the positive class: {positives}.")
    if any(len(summary.records) > 1 for summary in summaries):
        notes.append("F1 is the mean over splits. Add-ons and scheme are the commonest choices.")
    if any("n/a" in summary.cells() for summary in summaries):
        notes.append("n/a: the best baseline made no error, so there is none to reduce.")
    origins = {first["data"] for first in firsts}
    if STAND_IN in origins:
        notes.append("* A stand-in of the same shape from our own rules, not the paper's data.")
    if SUPPLIED in origins:
        notes.append("+ Your file, which cannot be checked against the paper's.")
    return notes


def terminal_heading() -> str:
    groups = f"{'':6}{' Test F1, % ':-^29}{'':8}{'Reduction':>13}"
    return f"{groups}\n{terminal_row(_HEADINGS)}"


def terminal_row(cells: Sequence[str]) -> str:
    name, *others = cells
    if len(name) > 4:
        return f"{name}\n{_TERMINAL_ROW.format('', *others)}"
    return _TERMINAL_ROW.format(*cells)


def markdown(
    heading: str, summaries: Sequence[Summary], absent: Mapping[str, str], versions: str
) -> str:
    rows = []
    done = {summary.entry: summary.cells() for summary in summaries}
    for entry in dict.fromkeys([*ENTRIES.values(), *done]):
        if entry in done or entry.key in absent:
            blank = [entry.name, *[""] * len(MODELS), absent.get(entry.key, "").partition(":")[0]]
            cells = done.get(entry, [*blank, "", paper_text(entry), "", "", ""])
            rows.append([f"{entry.title} ({cells[0]})", *cells[1:]])
    reasons = [f"{ENTRIES[key].name} is {reason}." for key, reason in absent.items()]
    notes = [f"- {escaped(note)}" for note in (*footnotes(summaries), *reasons, versions)]
    table = markdown_table(_HEADINGS, rows)
    lines = ["# Table 2", "", f"{heading} Test F1 in percent.", "", table, "", *notes, ""]
    return "\n".join([*lines, *spread_of(summaries)])
