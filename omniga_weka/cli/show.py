"""`omniga show`."""

from pathlib import Path

from omniga_weka import load
from omniga_weka.cli.inputs import say_summary
from omniga_weka.cli.terminal import say, say_json
from omniga_weka.render.text import as_text


def run(model: Path, as_json: bool) -> None:
    fitted = load(model).fitted_
    summary, description = fitted.summary(), as_text(fitted.model.view())
    if as_json:
        say_json(fitted.manifest() | {"data": summary, "description": description})
        return
    versions = ", ".join(f"{name} {fitted.versions.get(name)}" for name in ("omniga-weka", "weka"))
    say(f"{fitted.method} model of {summary['rows']:,} rows (seed {fitted.seed}, {versions})")
    say_summary(summary)
    say(f"\n{description}")
