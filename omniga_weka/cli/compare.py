"""`omniga compare`: the whole of training inside each fold of an outer cross-validation."""

from pathlib import Path
from typing import Any

from omniga_weka import write_report
from omniga_weka.assess.figures import titles
from omniga_weka.cli.evaluate import scope_of_metrics, with_interval
from omniga_weka.cli.inputs import naming, read_training, say_summary
from omniga_weka.cli.methods import build
from omniga_weka.cli.options import MethodOptions, Reading, Roles
from omniga_weka.cli.outputs import check_outputs
from omniga_weka.cli.report import check_page_name
from omniga_weka.cli.rows import read_as_spelled, unused_name, write_results
from omniga_weka.cli.terminal import figure, progress_bar, say, say_json, say_table
from omniga_weka.core.errors import InputError
from omniga_weka.methods.contenders import CONSTANT, compare


def run(
    data: Path,
    folds: int,
    repeats: int,
    predictions: Path | None,
    report: Path | None,
    roles: Roles,
    search: MethodOptions,
    reading: Reading,
    as_json: bool,
) -> None:
    check_outputs([predictions, report], [data, search.settings])
    check_page_name("--report", report)
    if predictions and predictions.suffix.lower() not in (".csv", ".tsv", ".arff", ".gz"):
        raise InputError(f"--predictions {predictions} must end in .csv, .tsv or .arff")
    shared: dict[str, Any] = {
        "metric": search.metric or "f1",
        "seed": search.seed or 0,
        "cache": search.cache,
    }
    # The baselines and the folds use these options even where the method itself does not.
    estimator = build(search, optional=shared)
    training, summary, rows = read_training(data, reading, roles, least_class_rows=3)
    if not as_json:
        say_summary(summary)
    with naming(data), progress_bar("Comparing") as progress:
        design: dict[str, Any] = {
            "folds": folds,
            "repeats": repeats,
            "n_jobs": search.jobs or -1,
            **shared,
        }
        found = compare(estimator, training, progress=progress, **design)
    if as_json:
        say_json(found | {"data": summary})
    else:
        repeated = f", repeated {repeats} times" if repeats > 1 else ""
        schema = training.table.schema
        say(f"\nMeans over {found['folds']} outer folds{repeated}. {scope_of_metrics(schema)}\n")
        _say_results(found["results"], found["metric"], search.method, titles(len(schema.labels)))
    if predictions:
        names = list(training.layout.ids)
        spelled: list[str | int] = [*training.layout.names, roles.target or -1]
        ids = read_as_spelled(data, reading, spelled)[names]
        ids = ids.rename(columns=lambda name: unused_name(name, ["row"])).iloc[rows]
        write_results(ids.assign(row=rows + 1), found.predictions(), predictions)
    if report:
        write_report(found, report, data_name=data.name)


def _say_results(results: dict[str, Any], metric: str, method: str, named: dict[str, str]) -> None:
    def estimate(value: dict[str, float] | None, sign: str = "") -> str:
        return with_interval(value["mean"], value["low"], value["high"], sign) if value else ""

    say_table(
        ["Method", f"{named[metric]} (95% interval)", f"Lead of {method} (95% interval)"],
        (
            [name, estimate(own["metrics"][metric]), estimate(own.get("lead"), "+")]
            for name, own in results.items()
        ),
    )
    say("\nWhere a lead's interval includes 0, this data does not show a difference.")
    say(f"Every model's threshold was tuned alike, and `{CONSTANT}` is the best single answer.")
    at_chance = [n for n, own in results.items() if n != CONSTANT and not own["better_than_chance"]]
    if at_chance:
        say(f"No better than chance (AUC not clearly above 0.5): {', '.join(at_chance)}.")
    say()
    say_table(
        ["Metric", *(name.replace("MultilayerPerceptron", "MLP") for name in results)],
        (
            [title, *(figure(own["metrics"][name]["mean"]) for own in results.values())]
            for name, title in named.items()
            if name != metric
        ),
    )
