"""How often `omniga compare` finds a difference in tables of pure noise. It should be about 5%.

    python benchmarks/noise.py --tables 100

The tables are small and the search is short, but the baselines, the tuning and the intervals are
the command's own. One process serves every table, so Java starts once.
"""

from collections import Counter

import click
import numpy as np

from omniga_weka.cli.compare import cross_validate, results_of
from omniga_weka.cli.contenders import contenders_for
from omniga_weka.cli.options import METRIC_NAMES, Search
from omniga_weka.cli.terminal import say, say_table
from omniga_weka.data.splits import outer_splits
from omniga_weka.data.training import Training, prepare

FOLDS = 5
COLUMNS = 3
POSITIVE_SHARES = (0.2, 0.35, 0.5)


def noise(rows: int, seed: int) -> Training:
    random = np.random.RandomState(seed)
    share = POSITIVE_SHARES[seed % len(POSITIVE_SHARES)]
    labels = random.permutation(rows) < share * rows
    return prepare(random.normal(size=(rows, COLUMNS)), labels, positive=True)


@click.command(help=__doc__)
@click.option("--tables", default=100, show_default=True)
@click.option("--rows", default=100, show_default=True)
@click.option("--metric", type=click.Choice(list(METRIC_NAMES)), default="f1", show_default=True)
@click.option("--jobs", type=int, help="By default one for each core.")
def main(tables: int, rows: int, metric: str, jobs: int | None) -> None:
    search = Search(metric=metric, population=4, generations=1, jobs=jobs)
    contenders = contenders_for(search, metric, seed=0)
    counts: dict[str, Counter[str]] = {name: Counter() for name in contenders}
    for seed in range(tables):
        training = noise(rows, seed)
        splits = outer_splits(training.table, FOLDS, repeats=1, seed=0)
        scores = cross_validate(contenders, training, splits, lambda *_: None)
        found = []
        for name, own in results_of(scores, search.method, metric, FOLDS).items():
            lead = own.get("lead", {"low": 0, "high": 0})
            claims = {"ahead": lead["low"] > 0, "behind": lead["high"] < 0}
            claims["beats chance"] = own["better_than_chance"]
            counts[name].update(claim for claim, made in claims.items() if made)
            found += [f"{name}: {claim}" for claim, made in claims.items() if made]
        click.echo(f"Table {seed + 1} of {tables}: {', '.join(found) or 'nothing'}", err=True)

    def shares(own: Counter[str]) -> list[str]:
        parts = (own["ahead"] + own["behind"], own["ahead"], own["behind"], own["beats chance"])
        return [f"{count / tables:.0%}" for count in parts]

    say(f"Shares of {tables} noise tables of {rows} rows, by {METRIC_NAMES[metric]}\n")
    say_table(
        ["Method", "Lead excludes 0", "omniga ahead", "omniga behind", "Better than chance"],
        ([name, *shares(own)] for name, own in counts.items()),
    )


if __name__ == "__main__":
    main()
