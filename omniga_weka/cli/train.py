"""`omniga train`."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from omniga_weka import TableClassifier, load
from omniga_weka.cli.inputs import read_training, say_summary
from omniga_weka.cli.methods import build
from omniga_weka.cli.options import MethodOptions, Reading, Roles
from omniga_weka.cli.outputs import check_outputs
from omniga_weka.cli.terminal import progress_bar, say, say_json
from omniga_weka.core.atomic import atomic_write
from omniga_weka.core.errors import InputError
from omniga_weka.io.output import write_table

_LEAST_SEARCH_SECONDS = 2.0
_PICTURES = (".png", ".svg", ".pdf")
_DATA_SUFFIXES = (".arff", ".csv", ".gz", ".ods", ".tsv", ".xls", ".xlsx")


def run(
    data: Path,
    output: Path,
    roles: Roles,
    search: MethodOptions,
    stop_like: Path | None,
    archive: Path | None,
    heat_map: Path | None,
    reading: Reading,
    as_json: bool,
    started: float,
) -> None:
    estimator = build(search)
    if (archive or heat_map) and not hasattr(type(estimator), "archive_"):
        raise InputError(f"--archive and --heat-map do not apply to --method {search.method}")
    if heat_map and heat_map.suffix.lower() not in _PICTURES:
        raise InputError(f"--heat-map {heat_map} must end in one of {', '.join(_PICTURES)}")
    if output.suffix.lower() in _DATA_SUFFIXES:
        raise InputError(f"-o {output} is named like a data file; name the model *.omniga")
    check_outputs([output, archive, heat_map], [data, search.settings])
    if stop_like:
        estimator.set_params(stop_at=_stopping_point(stop_like, estimator))
    if "positive" in estimator.get_params(deep=False):  # The model file records it.
        estimator.set_params(positive=roles.positive)
    training, summary, _ = read_training(data, reading, roles)
    if not as_json:
        say_summary(summary)

    if limit := search.time_limit:
        # The limit is for the whole command, but a slow start must leave time for one tree.
        left = round(limit - (time.monotonic() - started), 1)
        estimator.set_params(time_limit=max(left, min(limit, _LEAST_SEARCH_SECONDS)))
    with progress_bar("Training") as progress:
        estimator.watched(progress).fit(training)
    fitted = estimator.fitted_
    if limit:
        fitted = replace(fitted, parameters=fitted.parameters | {"time_limit": limit})
    seconds = time.monotonic() - started
    fitted.save(output)
    if archive:
        write_table(estimator.archive_, archive)
    if heat_map:
        _draw(estimator, heat_map)

    facts = getattr(estimator, "search_", {})
    stopped, better = facts.get("stopped_at") is not None, facts.get("better_than_chance")
    if as_json:
        result = {"model": str(output), "method": search.method, "seed": estimator.seed_}
        result |= {"better_than_chance": better, "threshold": fitted.threshold}
        say_json(result | {"seconds": round(seconds, 2), "stopped_early": stopped, "data": summary})
        return
    say(f"Trained {search.method} in {seconds:.1f} s and saved {output}")
    if words := fitted.threshold_in_words():
        say(words)
    if stopped:
        say(f"The search was stopped early. To repeat it exactly, add --stop-like {output}")
    if better is False:
        say("This model is no better than chance, even by the out-of-fold scores that chose it.")
    say("To learn how well it predicts, run `omniga evaluate` on new rows, or `omniga compare`.")


def _stopping_point(model: Path, estimator: TableClassifier) -> Any:
    if "stop_at" not in estimator.get_params(deep=False):
        raise InputError(f"--stop-like does not apply to --method {estimator.method}")
    earlier = load(model)
    if earlier.method != estimator.method:
        raise InputError(
            f"--stop-like needs a model of --method {estimator.method}, unlike {model}"
        )
    return earlier.search_["stopped_at"]


def _draw(estimator: TableClassifier, path: Path) -> None:
    with atomic_write(path) as file:
        estimator.plot_importance().savefig(file, format=path.suffix[1:].lower())
