"""The files that a run leaves, and the comparison of a rerun with them."""

import csv
import json
import platform
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

import omniga_weka
from omniga_weka.core.names import tidy
from reproduce.table2.experiment import Record, Setup
from reproduce.table2.summary import Summary, footnotes, introduction, markdown

RECORDED = Path(__file__).parents[1] / "results" / "table2.csv"


def write_results(
    folder: Path, summaries: Sequence[Summary], absent: Mapping[str, str], setup: Setup
) -> None:
    from reproduce.table2.figure import draw  # Matplotlib is slow to import.

    records = [record for summary in summaries for record in summary.records]
    seeds = [record["split"] for record in summaries[0].records]
    heading = introduction(setup.name, len(seeds))
    versions = omniga_weka.versions()
    omniga_weka.write_table(pd.DataFrame(records), folder / "table2.csv")
    made_with = f"Made with {', '.join(' '.join(pair) for pair in versions.items())}."
    text = markdown(heading, summaries, absent, made_with)
    (folder / "table2.md").write_text(text, encoding="utf-8")
    run = {
        "seeds": seeds,
        "settings": setup.name,
        "settings_file": setup.settings and setup.settings.read_text(encoding="utf-8"),
        "versions": versions,
        "platform": f"{platform.system()} {platform.machine()}",
        "checksums": {record["dataset"]: record["checksum"] for record in records},
        "not_run": dict(absent),
    }
    (folder / "run.json").write_text(json.dumps(run, indent=2) + "\n", encoding="utf-8")
    spread = " Lines span the splits." if len(seeds) > 1 else ""
    marks = [note for note in footnotes(summaries) if note[0] in "*+"]
    draw(summaries, "\n".join([heading + spread, *marks]), folder / "figure2.png")


def write_extras(folder: Path, text: str) -> None:
    (folder / "extras.md").write_text(f"# Beyond Table 2\n\n{text}\n", encoding="utf-8")


def write_extra_rows(folder: Path, rows: Sequence[Record]) -> None:
    omniga_weka.write_table(pd.DataFrame(rows), folder / "extras.csv")


def record_files(path: Path) -> list[Path]:
    """Our record is in parts: each large set has fewer splits, and a folder of its own."""
    return [path, *sorted(path.parent.glob(f"*/{path.name}"))] if path == RECORDED else [path]


def read_recorded(path: Path) -> dict[tuple[str, int], dict[str, str]]:
    """Cells as they were written, by dataset key and seed."""
    return {key: row for file in record_files(path) for key, row in _read(file).items()}


def _read(path: Path) -> dict[tuple[str, int], dict[str, str]]:
    try:
        with path.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        return {(tidy(row["dataset"]).lower(), int(row["split"])): row for row in rows}
    except OSError as error:
        raise omniga_weka.InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (KeyError, TypeError, ValueError, csv.Error):
        raise omniga_weka.InputError(f"{path} is not a table2.csv written by --out.") from None


def differences(record: Record, recorded: Mapping[str, str]) -> list[str]:
    """Compares the written digits of every column but the time."""
    found = []
    for name, value in record.items():
        now = "" if value is None else str(value)
        # write_table puts an apostrophe before a label that looks like a formula.
        if name != "seconds" and recorded.get(name) not in (now, f"'{now}"):
            found.append(f"{name} is {now!r}, recorded as {recorded.get(name)!r}")
    return found
