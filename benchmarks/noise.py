"""How often `omniga compare` finds a difference in tables of pure noise. It should be about 5%.

    python benchmarks/noise.py --tables 100

The tables are small and the search is short, but the baselines, the tuning and the intervals are
the command's own. One process serves every table, so Java starts once.
"""

from collections import Counter, defaultdict

import click
import numpy as np

from omniga_weka import OmniGAClassifier, compare, prepare
from omniga_weka.cli.terminal import say, say_table
from omniga_weka.core.metrics import METRICS

COLUMNS = 3
POSITIVE_SHARES = (0.2, 0.35, 0.5)


def noise(rows: int, seed: int):
    random = np.random.RandomState(seed)
    share = POSITIVE_SHARES[seed % len(POSITIVE_SHARES)]
    labels = random.permutation(rows) < share * rows
    return prepare(random.normal(size=(rows, COLUMNS)), labels, positive=True)


@click.command(help=__doc__)
@click.option("--tables", default=100, show_default=True)
@click.option("--rows", default=100, show_default=True)
@click.option("--metric", type=click.Choice(list(METRICS)), default="f1", show_default=True)
@click.option("--jobs", default=-1, help="By default one for each core.")
def main(tables: int, rows: int, metric: str, jobs: int) -> None:
    model = OmniGAClassifier(population=4, n_jobs=jobs)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for seed in range(tables):
        results = compare(model, noise(rows, seed), metric=metric, n_jobs=jobs)["results"]
        found = []
        for name, own in results.items():
            lead = own.get("lead", {"low": 0, "high": 0})
            claims = {"ahead": lead["low"] > 0, "behind": lead["high"] < 0}
            claims["beats chance"] = own["better_than_chance"]
            counts[name].update(claim for claim, made in claims.items() if made)
            found += [f"{name}: {claim}" for claim, made in claims.items() if made]
        click.echo(f"Table {seed + 1} of {tables}: {', '.join(found) or 'nothing'}", err=True)

    def shares(own: Counter[str]) -> list[str]:
        parts = (own["ahead"] + own["behind"], own["ahead"], own["behind"], own["beats chance"])
        return [f"{count / tables:.0%}" for count in parts]

    say(f"Shares of {tables} noise tables of {rows} rows, by {METRICS[metric].title}\n")
    say_table(
        ["Method", "Lead excludes 0", "omniga ahead", "omniga behind", "Better than chance"],
        ([name, *shares(own)] for name, own in counts.items()),
    )


if __name__ == "__main__":
    main()
