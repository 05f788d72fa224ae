"""The commands and their help. Each imports its work late, so that `--help` answers at once."""

import io
import sys
import time
from importlib import import_module
from typing import Any

import click

from omniga_weka.cli import options
from omniga_weka.cli.options import FILE, option
from omniga_weka.core.errors import OmniGAError
from omniga_weka.version import __version__


class _Commands(click.Group):
    """Lists commands in the order of use, and ends every foreseen failure with one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> None:
        from omniga_weka.cli.terminal import complain, plain_warnings

        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        with plain_warnings():
            try:
                super().invoke(ctx)
            except OmniGAError as error:
                complain("Error", error)
                ctx.exit(1)
            except click.UsageError as error:
                complain("Error", error.format_message())
                ctx.exit(2)
            except BrokenPipeError:
                raise  # Click ends quietly, as `| head` expects.
            except OSError as error:
                complain("Error", error)
                ctx.exit(1)
            except MemoryError:
                complain("Error", "out of memory; try fewer --jobs, or fewer rows or columns")
                ctx.exit(1)
            except KeyboardInterrupt:
                complain("Error", "interrupted")
                ctx.exit(130)


def _run(command: str, given: dict[str, Any]) -> None:
    import_module(f"omniga_weka.cli.{command}").run(**given)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="omniga-weka")
def main() -> None:
    """Train classifiers on ARFF, CSV and Excel files, and score new rows with them.

    \b
    omniga train patients.csv --target outcome -o outcome.omniga
    omniga predict outcome.omniga new_patients.csv -o predictions.csv
    """


@main.command()
@click.argument("data", type=FILE)
@option("-o --output MODEL", "The model file to write.", type=FILE, required=True)
@options.roles
@options.search
@option("--stop-like MODEL", "Stop where this model's search was stopped, to repeat it.", type=FILE)
@option("--archive FILE", "For --method ccea: write every archived clause as CSV.", type=FILE)
@option("--heat-map FILE", "For --method ccea: draw the features (PNG, SVG or PDF).", type=FILE)
@options.reading
@options.as_json
def train(**given: Any) -> None:
    """Train a model on DATA and save it.

    DATA is an ARFF, CSV, TSV or Excel file. Columns of IDs or dates, and rows with no label, are
    left out and reported. --id, --drop, --keep, --nominal and --missing may be repeated.

    With --method omniga, Ctrl-C or SIGTERM ends the search and saves the best model so far.
    """
    _run("train", given | {"started": time.monotonic()})


@main.command()
@click.argument("model", type=FILE)
@click.argument("data", type=FILE)
@options.table_output
@options.copied_ids
@options.threshold
@options.reading
@options.as_json
def predict(**given: Any) -> None:
    """Predict the class of each row of DATA.

    Columns are matched by name, and no class column is needed. The output holds the ID columns,
    `prediction`, and a probability `p_<label>` for each label.
    """
    _run("predict", given)


@main.command()
@click.argument("model", type=FILE)
@click.argument("data", type=FILE)
@options.testing
@option("--by COL", "Also score each subgroup of rows that share a value of this column.")
@option("--resamples N", "Of the bootstrap; by default 1,000. 0 gives no intervals.", type=int)
@options.reading
@options.as_json
def evaluate(**given: Any) -> None:
    """Score a model on labelled rows that it has not seen.

    Prints sensitivity, specificity, AUC, calibration and more, each with a 95% interval, and the
    confusion matrix.
    """
    _run("evaluate", given)


@main.command()
@click.argument("model", type=FILE)
@click.argument("data", type=FILE)
@options.table_output
@options.copied_ids
@option("--background FILE", "The rows to compare each row with; by default DATA.", type=FILE)
@options.reading
@options.as_json
def explain(**given: Any) -> None:
    """Say what each feature adds to each row's probability.

    The output holds the ID columns, `base`, and a column for each feature. `base` and the features
    sum to the probability of the positive class. With more than two classes, each row has a line
    for each `class`. Needs the shap library: pip install shap.
    """
    _run("explain", given)


@main.command()
@click.argument("data", type=FILE)
@option("--folds N", "Outer folds; by default 5.", type=click.IntRange(min=2), default=5)
@option("--repeats N", "Repeats, each with new folds; by default 1.", type=options.COUNT, default=1)
@option("--predictions FILE", "Write the method's out-of-fold predictions as CSV.", type=FILE)
@option("--report FILE", "Write an HTML report of those predictions.", type=FILE)
@options.roles
@options.search
@options.reading
@options.as_json
def compare(**given: Any) -> None:
    """Estimate performance, beside four tuned Weka learners.

    Runs the whole of training, tuning included, inside each fold of a cross-validation of DATA,
    and scores the rows that the fold held out. MultilayerPerceptron, RandomForest, Logistic and
    J48 are tuned and scored on the same folds. --time-limit applies to each fold's search.
    """
    _run("compare", given)


@main.command()
@click.argument("model", type=FILE)
@option("--flags", "Print each node's Weka class and options too.", is_flag=True)
@options.as_json
def show(**given: Any) -> None:
    """Print a model's trees or rules, and what it was trained on."""
    _run("show", given)


@main.command()
@click.argument("model", type=FILE)
@click.argument("data", type=FILE, required=False)
@option("-o --output FILE", "The HTML file to write.", type=FILE, required=True)
@options.testing
@options.reading
def report(**given: Any) -> None:
    """Write one self-contained HTML file about a model.

    With DATA, labelled rows that the model has not seen, it also shows how well the model predicts
    them.
    """
    _run("report", given)


@main.command()
@click.argument("model", type=FILE)
@click.argument("folder", type=FILE, metavar="DIR")
@option("--data FILE", "The training data, to write each node's training rows too.", type=FILE)
@options.scoring_target
@option("--group COL", "The group column, if training had one that the model does not name.")
@options.reading
def export(**given: Any) -> None:
    """Write every Weka node as files that plain Weka runs.

    DIR must be new or empty.
    """
    _run("export", given)


@main.command()
@options.method
@options.jobs
@options.as_json
def demo(**given: Any) -> None:
    """Train and evaluate on a real dataset; needs no files.

    Runs a short search on two thirds of the Wisconsin Diagnostic Breast Cancer data that
    scikit-learn ships, and scores the other third.
    """
    _run("demo", given)
