"""`omniga report`."""

from pathlib import Path

from omniga_weka import load, write_report
from omniga_weka.cli.inputs import naming, read_labelled
from omniga_weka.cli.options import Reading
from omniga_weka.cli.outputs import check_outputs
from omniga_weka.cli.terminal import progress_bar, say
from omniga_weka.core.errors import InputError


def run(model: Path, data: Path | None, output: Path, target: str | None, reading: Reading) -> None:
    check_outputs([output], [model, data])
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"-o {output} must end in .html")
    estimator = load(model)
    rows = read_labelled(estimator, data, target, reading) if data else ()
    with naming(data or model), progress_bar("Reporting"):
        write_report(estimator, output, *rows)
    say(f"Wrote {output}")
