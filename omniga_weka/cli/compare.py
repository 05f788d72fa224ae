"""`omniga compare`: the whole of training inside each fold of an outer cross-validation."""

from dataclasses import asdict, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from omniga_weka.cli.contenders import CONSTANT, Contender, contenders_for
from omniga_weka.cli.evaluate import scope_of_metrics
from omniga_weka.cli.inputs import naming, read_training, require_class_rows, say_summary
from omniga_weka.cli.options import METRIC_NAMES, Reading, Roles, Search
from omniga_weka.cli.terminal import figure, progress_bar, say, say_json, say_table
from omniga_weka.data.assessment import assess, estimate, folds_beat_chance
from omniga_weka.data.chance import lead_over_chance
from omniga_weka.data.model import Progress
from omniga_weka.data.splits import Split, outer_splits
from omniga_weka.data.table import Floats
from omniga_weka.data.training import Training

_OVER_CHANCE = "lead over chance"


def run(
    data: Path,
    folds: int,
    repeats: int,
    roles: Roles,
    search: Search,
    reading: Reading,
    as_json: bool,
) -> None:
    metric, seed = search.metric or "f1", search.seed or 0
    contenders = contenders_for(search, metric, seed)
    training, summary = read_training(data, reading, roles)
    with naming(data):
        require_class_rows(training, 3)
        splits = outer_splits(training.table, folds, repeats, seed)
    folds = len(splits) // repeats
    if not as_json:
        say_summary(summary)
    with progress_bar("Comparing") as progress:
        scores = cross_validate(contenders, training, splits, progress)
    results = results_of(scores, search.method, metric, folds)
    if as_json:
        design = {"metric": metric, "folds": folds, "repeats": repeats, "seed": seed}
        say_json(design | {"data": summary, "results": results})
        return
    repeated = f", repeated {repeats} times" if repeats > 1 else ""
    say(f"\nMeans over {folds} outer folds{repeated}. {scope_of_metrics(training.table.schema)}\n")
    _say_results(results, metric, search.method)


def results_of(
    scores: dict[str, dict[str, Floats]], method: str, metric: str, folds: int
) -> dict[str, Any]:
    """Each contender's intervals, and the method's lead over it."""
    results: dict[str, Any] = {
        name: {
            "metrics": {
                each: asdict(estimate(own[each], folds, floor=-1 if each == "mcc" else 0))
                for each in METRIC_NAMES
            },
            "lead": asdict(estimate(_gaps(scores[method][metric], own[metric]), folds, floor=-1)),
            "better_than_chance": folds_beat_chance(own[_OVER_CHANCE], folds),
            "fold_scores": {each: own[each].tolist() for each in METRIC_NAMES},
        }
        for name, own in scores.items()
    }
    del results[method]["lead"]
    return results


def _gaps(scores: Floats, others: Floats) -> Floats:
    """Rounding error that every fold shares would pass for a certain difference."""
    return np.round(scores - others, 12) + 0.0


def cross_validate(
    contenders: dict[str, Contender],
    training: Training,
    splits: list[Split],
    progress: Progress,
) -> dict[str, dict[str, Floats]]:
    """Each contender's score in each fold, for each metric and against chance."""
    table, fits = training.table, len(contenders) * len(splits)
    scores: dict[str, list[dict[str, float]]] = {name: [] for name in contenders}

    def advance(finished: int, done: int, total: int) -> None:
        progress(100 * finished + 100 * done // max(total, 1), 100 * fits)

    for number, ((train, test), name) in enumerate(product(splits, contenders)):
        kept, held_out = replace(training, table=table.take(train)), table.take(test)
        prediction = contenders[name](kept, held_out.values, partial(advance, number))
        truth, weights = held_out.classes, held_out.weights
        lead = lead_over_chance(prediction.probabilities, truth, weights, held_out.groups)
        metrics = assess(truth, prediction, weights, table.schema.positive)
        scores[name].append(metrics | {_OVER_CHANCE: lead})
        advance(number, 1, 1)
    return {
        name: {metric: np.array([fold[metric] for fold in own]) for metric in own[0]}
        for name, own in scores.items()
    }


def _say_results(results: dict[str, Any], metric: str, method: str) -> None:
    def with_interval(value: dict[str, float] | None, sign: str = "") -> str:
        if value is None:
            return ""
        mean, low, high = (figure(value[part], sign) for part in ("mean", "low", "high"))
        return f"{mean} ({low} to {high})"

    say_table(
        ["Method", f"{METRIC_NAMES[metric]} (95% interval)", f"Lead of {method} (95% interval)"],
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
    others = [each for each in METRIC_NAMES if each != metric]
    say_table(
        ["Method", *(METRIC_NAMES[each] for each in others)],
        (
            [name, *(figure(own["metrics"][each]["mean"]) for each in others)]
            for name, own in results.items()
        ),
    )
