"""A command's new rows, and its result for each of them beside their IDs."""

import warnings
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from omniga_weka import TableClassifier
from omniga_weka.cli.inputs import naming, read
from omniga_weka.cli.options import Reading
from omniga_weka.cli.outputs import check_outputs
from omniga_weka.cli.terminal import say_json
from omniga_weka.core.coding.identifiers import is_id_name, text_identifier
from omniga_weka.core.errors import InputError
from omniga_weka.core.names import find_columns, match
from omniga_weka.io.output import write_table
from omniga_weka.io.tables import read_data


def check_destination(output: Path | None, as_json: bool, *inputs: Path | None) -> None:
    if output and as_json:
        raise InputError("--json prints to stdout, so it cannot be combined with -o")
    check_outputs([output], inputs)


def read_new_rows(
    estimator: TableClassifier, data: Path, ids: Collection[str], reading: Reading
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows to score, and their ID columns."""
    frame = read(data, reading, model=estimator, text_columns=ids).frame
    if new_ids := _new_ids(frame, estimator):
        frame = read_as_spelled(data, reading, [*ids, *new_ids], estimator)
    names = list(frame.columns)
    with naming(data):
        copied = {*find_columns(ids, names), *new_ids}
    features = frame if estimator.layout_.named else frame.drop(columns=list(copied))
    copied |= {names[at] for at in match(estimator.layout_.ids, names) if at is not None}
    return features, frame[sorted(copied, key=names.index)]


def read_as_spelled(
    data: Path, reading: Reading, ids: Collection[str | int], model: TableClassifier | None = None
) -> pd.DataFrame:
    """A second reading, so that the ID 007 stays 007."""
    with warnings.catch_warnings(action="ignore"):
        return read_data(data, model=model, text_columns=ids, **asdict(reading)).frame


def write_results(
    ids: pd.DataFrame, results: pd.DataFrame, output: Path | None, as_json: bool = False
) -> None:
    """The index of `results` gives each line's place among `ids`."""
    ids, results = ids.iloc[results.index], results.reset_index(drop=True)
    for place, (name, cells) in enumerate(ids.reset_index(drop=True).items()):
        # ARFF has only doubles, but the ID 17 should not come back as 17.0.
        values = cells.convert_dtypes() if cells.dtype.kind == "f" else cells
        results.insert(place, unused_name(str(name), results.columns), values)
    if as_json:
        say_json(results.astype(object).where(results.notna(), None).to_dict("records"))
    else:
        write_table(results, output)


def unused_name(name: str, taken: Collection[str]) -> str:
    """A user's column gives way to one of ours."""
    return unused_name(f"input_{name}", taken) if name in taken else name


def _new_ids(frame: pd.DataFrame, estimator: TableClassifier) -> list[str]:
    """ID columns that the training file did not have."""
    known = [*estimator.layout_.names, estimator.schema_.target]
    places = match(frame.columns, known)
    extra = [name for name, at in zip(frame.columns, places, strict=True) if at is None]
    return [
        name
        for name in extra
        if is_id_name(name)
        or (frame[name].dtype.kind == "O" and text_identifier(name, frame[name]))
    ]
