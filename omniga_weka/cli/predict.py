"""`omniga predict`."""

import warnings
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from omniga_weka import TableClassifier, load
from omniga_weka.cli.inputs import naming, read
from omniga_weka.cli.options import Reading
from omniga_weka.cli.outputs import check_outputs
from omniga_weka.cli.terminal import say_json
from omniga_weka.core.coding.identifiers import is_id_name, text_identifier
from omniga_weka.core.errors import InputError
from omniga_weka.core.names import find_columns, match
from omniga_weka.io.output import write_table
from omniga_weka.io.tables import read_data


def run(
    model: Path,
    data: Path,
    output: Path | None,
    ids: tuple[str, ...],
    reading: Reading,
    as_json: bool,
) -> None:
    if output and as_json:
        raise InputError("--json prints to stdout, so it cannot be combined with -o")
    check_outputs([output], [model, data])
    estimator = load(model)
    schema = estimator.schema_
    frame = read(data, reading, model=estimator, text_columns=ids).frame
    if new_ids := _new_ids(frame, estimator):
        with warnings.catch_warnings(action="ignore"):  # Read again, so that 007 stays 007.
            spelled = [*ids, *new_ids]
            frame = read_data(data, model=estimator, text_columns=spelled, **asdict(reading)).frame
    names = list(frame.columns)
    with naming(data):
        copied = {*find_columns(ids, names), *new_ids}
        features = frame if estimator.layout_.named else frame.drop(columns=list(copied))
        prediction = estimator.fitted_.predict(estimator.fitted_.encode(features))
    copied |= {names[at] for at in match(estimator.layout_.ids, names) if at is not None}

    results = pd.DataFrame(prediction.probabilities, columns=[f"p_{x}" for x in schema.labels])
    chosen = pd.Categorical.from_codes(prediction.classes, pd.Index(schema.labels))
    results.insert(0, "prediction", pd.Series(chosen))
    for place, name in enumerate(sorted(copied, key=names.index)):
        # ARFF has only doubles, but the ID 17 should not come back as 17.0.
        values = frame[name].convert_dtypes() if frame[name].dtype.kind == "f" else frame[name]
        results.insert(place, f"input_{name}" if name in results else name, values)
    if as_json:
        say_json(results.astype(object).where(results.notna(), None).to_dict("records"))
    else:
        write_table(results, output)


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
