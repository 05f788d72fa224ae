"""The command line of `python -m reproduce.table2`."""

import re
import tempfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import click

from omniga_weka import OmniGAError
from omniga_weka.cli import options
from omniga_weka.cli.terminal import plain_warnings, printable
from reproduce.download import Fetcher, default_cache
from reproduce.table2.datasets import (
    PLAIN_READING,
    PLAIN_ROLES,
    Dataset,
    file_names,
    load,
    load_own,
)
from reproduce.table2.experiment import QUICK_SETTINGS, Setup
from reproduce.table2.extras import ALL, EXTRAS
from reproduce.table2.paper import ENTRIES, SOURCES, Entry
from reproduce.table2.results import RECORDED, differences, read_recorded, record_files
from reproduce.table2.run import Run

Recorded = Mapping[tuple[str, int], Mapping[str, str]]

_FOLDER = click.Path(file_okay=False, path_type=Path)


def _names(text: str | None, known: Collection[str]) -> list[str]:
    names = list(dict.fromkeys((text or "").lower().replace(",", " ").split()))
    if unknown := [name for name in names if name not in known]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(known)}.")
    return names


def _choices(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> list[Entry | Path]:
    """The paper's sets and the user's files. A file that is named alone may hold commas."""
    chosen: list[Entry | Path] = []
    for text in texts:
        for part in [text] if Path(text).is_file() else map(str.strip, text.split(",")):
            if not re.search(r"[./\\]", part):
                chosen += [ENTRIES[key] for key in _names(part, ENTRIES)]
            else:
                chosen.append(Path(part))
    return list(dict.fromkeys(chosen))


def _extras(_: click.Context, __: click.Parameter, text: str | None) -> list[str]:
    names = _names(text, [*EXTRAS, "all"])
    return list(dict.fromkeys(x for name in names for x in (ALL if name == "all" else [name])))


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--datasets",
    "choices",
    metavar="hs,pid,FILE",
    multiple=True,
    callback=_choices,
    help=f"Of {', '.join(ENTRIES)}, or paths to your own files.",
)
@click.option(
    "--data-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar="OMNIGA_DATA",
    help="Look here first, for files such as hs.arff or tfc.csv. Also OMNIGA_DATA.",
)
@click.option("--offline", is_flag=True, help="Download nothing.")
@click.option(
    "--splits", type=click.IntRange(1), default=1, metavar="N", help="Use the seeds 0 to N-1."
)
@click.option("--quick", is_flag=True, help="A small search on the small sets that are at hand.")
@click.option(
    "--also",
    metavar="cv,folds",
    callback=_extras,
    help=f"Further tables: {', '.join(EXTRAS)} or all.",
)
@click.option(
    "--settings",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TOML file that replaces value tables, grids and sizes.",
)
@click.option("--jobs", type=int, default=-1, metavar="N", help="Workers. Default: one a core.")
@click.option("--out", type=_FOLDER, help="Write CSV, Markdown, Figure 2, seeds and versions.")
@click.option("--cache", type=_FOLDER, help="Keep trained nodes and downloads here.")
@click.option("--no-reuse", is_flag=True, help="Train every node of every tree afresh.")
@click.option(
    "--check",
    type=click.Path(dir_okay=False, path_type=Path),
    is_flag=False,
    flag_value=RECORDED,
    metavar="[CSV]",
    help="Rerun, and compare digit for digit with the recorded results or with your table2.csv.",
)
@options.roles
@options.reading
def main(
    choices: list[Entry | Path],
    data_dir: Path | None,
    offline: bool,
    splits: int,
    quick: bool,
    also: list[str],
    settings: Path | None,
    jobs: int,
    out: Path | None,
    cache: Path | None,
    no_reuse: bool,
    check: Path | None,
    roles: options.Roles,
    reading: options.Reading,
) -> None:
    """Rerun Table 2 of the OmniGA paper: OmniGA against four tuned Weka learners.

    The options from --target on say how to read your own files, as in `omniga train`.
    """
    yours = [each for each in choices if isinstance(each, Path) or each.key not in SOURCES]
    if not yours and (reading, roles) != (PLAIN_READING, PLAIN_ROLES):
        raise click.UsageError("Options such as --target need a file of yours in --datasets.")
    if quick and settings:
        raise click.UsageError("--quick is itself a settings file. Give it or --settings.")
    if check and also:
        raise click.UsageError("--check compares only Table 2 itself, so leave out --also.")
    if check and out and (out / RECORDED.name).resolve() in map(Path.resolve, record_files(check)):
        raise click.UsageError("--out would overwrite the results that --check compares with.")
    home = cache or default_cache()
    fetcher = Fetcher(data_dir, home / "downloads", offline or (quick and not choices))
    try:
        with tempfile.TemporaryDirectory() as fresh, plain_warnings():
            own = _own_files(choices, reading, roles)
            datasets = [*(each for each in choices if isinstance(each, Entry)), *own]
            # A check that replayed stored nodes would say nothing about this machine's Weka.
            nodes = Path(fresh) if check and not cache else home / "nodes"
            search = QUICK_SETTINGS if quick else settings
            setup = Setup(search, None if no_reuse else nodes, not no_reuse, jobs)
            if out:
                out.mkdir(parents=True, exist_ok=True)
            run = Run(setup, lambda e: own.get(e) or load(e, fetcher, reading, roles), splits, out)
            if check:
                _check(run, datasets, read_recorded(check))
            else:
                _table(run, fetcher, datasets, quick)
            if also:
                run.also(also)
    except BrokenPipeError:
        raise  # Click ends quietly when a reader such as `head` has had enough.
    except (OmniGAError, OSError) as error:
        raise click.ClickException(printable(str(error))) from None
    except KeyboardInterrupt:
        resume = "" if no_reuse or check else " The same command goes on from here."
        click.echo(f"Stopped.{resume}", err=True)
        raise SystemExit(130) from None


def _own_files(
    choices: Sequence[Entry | Path], reading: options.Reading, roles: options.Roles
) -> dict[Entry, Dataset]:
    """All are read before any training. Each goes by its name, or if that is taken by its path."""
    files = [each for each in choices if isinstance(each, Path)]
    taken = [*ENTRIES, *(file.name.lower() for file in files)]
    datasets = []
    for file in files:
        name = file.name if taken.count(file.name.lower()) == 1 else str(file.absolute())
        datasets.append(load_own(file, printable(name).replace("\n", " ").strip(), reading, roles))
    return {dataset.entry: dataset for dataset in datasets}


def _table(run: Run, fetcher: Fetcher, chosen: Sequence[Entry], quick: bool) -> None:
    skipped = {
        key: f"skipped: large; run it with --quick --datasets {key}"
        for key, entry in ENTRIES.items()
        if quick and not chosen and entry.is_large and _may_be_had(fetcher, entry)
    }
    run.table(chosen or [entry for key, entry in ENTRIES.items() if key not in skipped], skipped)
    if not run.summaries:
        raise click.ClickException("None of the chosen datasets is available.")


def _may_be_had(fetcher: Fetcher, entry: Entry) -> bool:
    return entry.key in SOURCES or fetcher.local(file_names(entry)) is not None


def _check(run: Run, chosen: Sequence[Entry], recorded: Recorded) -> None:
    small = [entry for key, entry in ENTRIES.items() if (key, 0) in recorded and not entry.is_large]
    for entry in chosen or small:
        for seed in range(run.splits):
            if recorded.get((entry.key, seed), {}).get("settings") != run.setup.name:
                raise click.ClickException(
                    f"There is no recorded result for {entry.name} with seed {seed} and the"
                    f" settings {run.setup.name!r}."
                )
    run.table(chosen or small, {})
    records = [record for summary in run.summaries for record in summary.records]
    faults = [
        f"{record['dataset']}, seed {record['split']}: {difference}"
        for record in records
        for difference in differences(record, recorded[record["dataset"].lower(), record["split"]])
    ]
    if faults:
        raise click.ClickException("\n".join(["The rerun differs from the record.", *faults]))
    if not records or (chosen and run.absent):
        raise click.ClickException("Not every chosen dataset could be checked.")
    names = ", ".join(summary.entry.name for summary in run.summaries)
    click.echo(f"\nChecked {names}: every digit equals the record.")


if __name__ == "__main__":
    main(prog_name="python -m reproduce.table2")
