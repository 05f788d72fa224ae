"""`omniga report`."""

from pathlib import Path

from omniga_weka import load, write_report
from omniga_weka.cli.inputs import naming, read_test_rows
from omniga_weka.cli.options import Reading, Testing
from omniga_weka.cli.outputs import check_outputs
from omniga_weka.cli.terminal import progress_bar, say
from omniga_weka.core.errors import InputError


def run(model: Path, data: Path | None, output: Path, testing: Testing, reading: Reading) -> None:
    check_outputs([output], [model, data])
    check_page_name("-o", output)
    estimator = load(model)
    fitted = estimator.fitted_.with_threshold(testing.threshold)
    rows = read_test_rows(estimator, data, testing, reading) if data else ()
    with naming(data or model), progress_bar("Reporting"):
        write_report(fitted, output, *rows, data_name=data.name if data else "")
    say(f"Wrote {output}")


def check_page_name(flag: str, path: Path | None) -> None:
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{flag} {path} must end in .html")
