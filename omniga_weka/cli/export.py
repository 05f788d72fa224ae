"""`omniga export`."""

from pathlib import Path

from omniga_weka.cli.inputs import naming, read_labelled
from omniga_weka.cli.options import Reading
from omniga_weka.cli.terminal import progress_bar, say
from omniga_weka.data.notices import warn
from omniga_weka.data.table import Table
from omniga_weka.estimators.base import TableClassifier
from omniga_weka.estimators.storage import load
from omniga_weka.files.weka_export import check_training_data, export_nodes, no_rows


def run(
    model: Path,
    folder: Path,
    data: Path | None,
    target: str | None,
    group: str | None,
    reading: Reading,
) -> None:
    estimator = load(model)
    table = no_rows(estimator.schema_)
    if data:
        table = _training_table(estimator, data, target, group, reading)
    with progress_bar("Exporting"):
        count = export_nodes(estimator.model_, table, estimator.seed_, folder)
    say(f"Wrote {count} Weka node{'s' * (count > 1)} to {folder}; see README.txt there")
    search = getattr(estimator, "search_", {})
    if data:
        say("Each was trained again and gave the same scores. The folder holds your rows.")
    elif search.get("holds_rows") or getattr(estimator.model_, "holds_rows", False):
        warn(f"this learner needs its training rows, so whoever gets {folder} can read them")


def _training_table(
    estimator: TableClassifier, data: Path, target: str | None, group: str | None, reading: Reading
) -> Table:
    named = group or estimator.layout_.group
    X, y, weights = read_labelled(estimator, data, target, reading, [named] if named else [])
    with naming(data):
        table = estimator._labelled(X, y, weights, named)
        check_training_data(table, estimator.layout_)
    return table
