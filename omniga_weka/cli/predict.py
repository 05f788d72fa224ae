"""`omniga predict`."""

from pathlib import Path

from omniga_weka import load
from omniga_weka.assess.comparison import prediction_frame
from omniga_weka.cli.inputs import naming
from omniga_weka.cli.options import Reading
from omniga_weka.cli.rows import check_destination, read_new_rows, write_results


def run(
    model: Path,
    data: Path,
    output: Path | None,
    ids: tuple[str, ...],
    threshold: float | None,
    reading: Reading,
    as_json: bool,
) -> None:
    check_destination(output, as_json, model, data)
    estimator = load(model)
    fitted = estimator.fitted_.with_threshold(threshold)
    features, copied = read_new_rows(estimator, data, ids, reading)
    with naming(data):
        prediction = fitted.predict(fitted.encode(features))
    write_results(copied, prediction_frame(fitted.schema, prediction), output, as_json)
