"""`omniga compare`: the whole of training inside each fold of an outer cross-validation."""

from pathlib import Path
from typing import Any

from omniga_weka.cli.evaluate import scope_of_metrics
from omniga_weka.cli.inputs import naming, read_training, say_summary
from omniga_weka.cli.methods import build
from omniga_weka.cli.options import MethodOptions, Reading, Roles
from omniga_weka.cli.terminal import figure, progress_bar, say, say_json, say_table
from omniga_weka.core.metrics import METRICS
from omniga_weka.methods.contenders import CONSTANT, compare


def run(
    data: Path,
    folds: int,
    repeats: int,
    roles: Roles,
    search: MethodOptions,
    reading: Reading,
    as_json: bool,
) -> None:
    shared: dict[str, Any] = {
        "metric": search.metric or "f1",
        "seed": search.seed or 0,
        "cache": search.cache,
    }
    # The baselines and the folds use these options even where the method itself does not.
    estimator = build(search, optional=shared)
    training, summary = read_training(data, reading, roles, least_class_rows=3)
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
    results, metric, folds = found.pop("results"), found["metric"], found["folds"]
    if as_json:
        say_json(found | {"data": summary, "results": results})
        return
    repeated = f", repeated {repeats} times" if repeats > 1 else ""
    say(f"\nMeans over {folds} outer folds{repeated}. {scope_of_metrics(training.table.schema)}\n")
    _say_results(results, metric, search.method)


def _say_results(results: dict[str, Any], metric: str, method: str) -> None:
    def with_interval(value: dict[str, float] | None, sign: str = "") -> str:
        if value is None:
            return ""
        mean, low, high = (figure(value[part], sign) for part in ("mean", "low", "high"))
        return f"{mean} ({low} to {high})"

    say_table(
        ["Method", f"{METRICS[metric].title} (95% interval)", f"Lead of {method} (95% interval)"],
        (
            [name, with_interval(own["metrics"][metric]), with_interval(own.get("lead"), "+")]
            for name, own in results.items()
        ),
    )
    say("\nWhere a lead's interval includes 0, this data does not show a difference.")
    say(f"Every model's threshold was tuned alike, and `{CONSTANT}` is the best single answer.")
    at_chance = [n for n, own in results.items() if n != CONSTANT and not own["better_than_chance"]]
    if at_chance:
        say(f"No better than chance (AUC not clearly above 0.5): {', '.join(at_chance)}.")
    say()
    others = [each for each in METRICS if each != metric]
    say_table(
        ["Method", *(METRICS[each].title for each in others)],
        (
            [name, *(figure(own["metrics"][each]["mean"]) for each in others)]
            for name, own in results.items()
        ),
    )
