"""`omniga export`."""

from pathlib import Path
from typing import Any

from omniga_weka import export_weka, load
from omniga_weka.cli.inputs import naming, read_labelled
from omniga_weka.cli.options import Reading
from omniga_weka.cli.terminal import progress_bar, say


def run(
    model: Path,
    folder: Path,
    data: Path | None,
    target: str | None,
    group: str | None,
    reading: Reading,
) -> None:
    estimator = load(model)
    group = group or estimator.layout_.group
    rows: tuple[Any, ...] = ()
    if data:
        rows = (*read_labelled(estimator, data, target, reading, [group] if group else []), group)
    with naming(data or model), progress_bar("Exporting"):
        count = export_weka(estimator, folder, *rows)
    say(f"Wrote {count} Weka node{'s' * (count > 1)} to {folder}; see README.txt there")
    if data:
        say("Each was trained again and gave the same scores. The folder holds your rows.")
