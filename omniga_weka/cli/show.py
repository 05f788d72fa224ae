"""`omniga show`."""

from pathlib import Path

from omniga_weka import load
from omniga_weka.cli.inputs import say_summary
from omniga_weka.cli.terminal import say, say_json
from omniga_weka.render.text import as_text


def run(model: Path, flags: bool, as_json: bool) -> None:
    fitted = load(model).fitted_
    summary, description = fitted.summary(), as_text(fitted.view(), flags)
    if as_json:
        told = {"data": summary, "description": description, "threshold": fitted.threshold}
        say_json(fitted.manifest() | told)
        return
    versions = ", ".join(f"{name} {fitted.versions.get(name)}" for name in ("omniga-weka", "weka"))
    say(f"{fitted.method} model of {summary['rows']:,} rows (seed {fitted.seed}, {versions})")
    say_summary(summary)
    say(f"\n{description}")
