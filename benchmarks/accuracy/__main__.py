"""The command line of `python -m benchmarks.accuracy`."""

import tempfile
from pathlib import Path

import click

from benchmarks.accuracy import data
from benchmarks.accuracy.contenders import contenders
from benchmarks.accuracy.runs import read_results, run_split
from benchmarks.accuracy.summary import summarise

RESULTS = Path(__file__).parents[1] / "results" / "accuracy.csv"
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("folders", nargs=-1, type=_FOLDER)
@click.option("--datasets", help="Names, with commas. Default: all, and two generated sets.")
@click.option("--methods", help=f"Of {', '.join(contenders(Path(), ''))}. Default: all.")
@click.option("--released", type=_FOLDER, help="A checkout of an earlier release, with its jars.")
@click.option("--splits", type=click.IntRange(0), default=1, help="Seeds 0 to N-1. 0 runs nothing.")
@click.option("--untimed", is_flag=True, help="Record no costs, as on a machine with other work.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default=RESULTS)
def main(folders, datasets, methods, released, splits, untimed, out):
    """Compare on the ARFF and CSV files in FOLDERS. Results that --out holds are not rerun."""
    sources = {**data.find(folders), **{name: name for name in data.REGIME_SETS}}
    names = datasets.split(",") if datasets else sorted(sources)
    known = list(contenders(released, ""))
    wanted = methods.split(",") if methods else known
    if unknown := {*names, *wanted} - {*sources, *known}:
        raise click.UsageError(f"There is no dataset or method {min(unknown)!r}.")
    for seed in range(splits):
        for name in names:
            with tempfile.TemporaryDirectory() as cache:
                every = contenders(released, cache, timed=not untimed)
                chosen = {each: every[each] for each in wanted}
                run_split(name, sources[name], seed, chosen, out, timed=not untimed)
    if out.exists():
        click.echo(summarise(read_results(out)))


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.accuracy")
