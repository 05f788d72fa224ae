"""`omniga evaluate`."""

import math
from pathlib import Path
from typing import Any

from omniga_weka import evaluate, load
from omniga_weka.assess.figures import titles
from omniga_weka.cli.inputs import naming, read_test_rows
from omniga_weka.cli.options import Reading, Testing
from omniga_weka.cli.terminal import figure, progress_bar, say, say_json, say_table
from omniga_weka.core.names import spell
from omniga_weka.core.table import Schema

_SUBGROUPS_ABREAST = 2


def run(
    model: Path,
    data: Path,
    testing: Testing,
    by: str | None,
    resamples: int | None,
    reading: Reading,
    as_json: bool,
) -> None:
    estimator = load(model)
    fitted = estimator.fitted_.with_threshold(testing.threshold)
    rows = read_test_rows(estimator, data, testing, reading, by)
    with naming(data), progress_bar("Evaluating"):
        result = evaluate(fitted, *rows, by=by, resamples=resamples)
    if as_json:
        say_json(result)
        return
    say_evaluation(result, fitted.schema)
    subgroups = [(f"{by} = {name}", own) for name, own in result.get("subgroups", {}).items()]
    for start in range(0, len(subgroups), _SUBGROUPS_ABREAST):
        say()
        _say_subgroups(dict(subgroups[start : start + _SUBGROUPS_ABREAST]), fitted.schema)


def scope_of_metrics(schema: Schema) -> str:
    if len(schema.labels) == 2:
        return f"Positive class: {schema.labels[schema.positive]}"
    return "Figures of one class against the rest are means over all classes"


def with_interval(value: float, low: float, high: float, sign: str = "") -> str:
    interval = "" if math.isnan(low) else f" ({figure(low, sign)} to {figure(high, sign)})"
    return figure(value, sign) + interval


def say_evaluation(result: dict[str, Any], schema: Schema) -> None:
    kind = "weighted rows" if result["weighted"] else "rows"
    groups = f" in {result['groups']:,} groups" if result["groups"] else ""
    threshold = "" if result["threshold"] is None else f", from probability {result['threshold']}"
    say(f"Scored {result['rows']:,} {kind}{groups}. {scope_of_metrics(schema)}{threshold}\n")
    lines = []
    for name, title in titles(len(schema.labels)).items():
        low, high = result["intervals"][name]
        interval = "" if math.isnan(low) else f"{figure(low)} to {figure(high)}"
        lines.append([title, figure(result["metrics"][name]), interval])
    say_table(["Metric", "Value", "95% interval" if result["resamples"] else ""], lines)
    say()
    counts = zip(schema.labels, result["confusion"], strict=True)
    say_table(
        ["Actual \\ predicted", *schema.labels],
        ([label, *(spell(round(count, 2)) for count in row)] for label, row in counts),
    )
    if result["better_than_chance"] is False:
        say("\nOn these rows the model is no better than chance: its AUC is not clearly above 0.5.")


def _say_subgroups(subgroups: dict[str, Any], schema: Schema) -> None:
    def size(own: dict[str, Any]) -> str:
        positives = spell(round(sum(own["confusion"][schema.positive]), 2))
        return f"{own['rows']:,}" + f" ({positives} positive)" * (len(schema.labels) == 2)

    lines = [["Rows", *map(size, subgroups.values())]]
    for name, title in titles(len(schema.labels)).items():
        found = ((own["metrics"][name], *own["intervals"][name]) for own in subgroups.values())
        lines.append([title, *(with_interval(*each) for each in found)])
    say_table(["Subgroup", *subgroups], lines)
