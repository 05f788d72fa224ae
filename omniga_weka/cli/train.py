"""`omniga train`."""

import time
from pathlib import Path
from typing import Any

from omniga_weka.cli.inputs import read_training, say_summary
from omniga_weka.cli.methods import build, watched
from omniga_weka.cli.options import Reading, Roles, Search
from omniga_weka.cli.outputs import check_outputs
from omniga_weka.cli.terminal import progress_bar, say, say_json
from omniga_weka.data.errors import InputError
from omniga_weka.estimators.base import TableClassifier
from omniga_weka.estimators.storage import load
from omniga_weka.files.atomic import atomic_write
from omniga_weka.files.output import write_table

_LEAST_SEARCH_SECONDS = 2.0
_PICTURES = (".png", ".svg", ".pdf")
_DATA_SUFFIXES = (".arff", ".csv", ".gz", ".ods", ".tsv", ".xls", ".xlsx")


def run(
    data: Path,
    output: Path,
    roles: Roles,
    search: Search,
    stop_like: Path | None,
    archive: Path | None,
    heat_map: Path | None,
    reading: Reading,
    as_json: bool,
    started: float,
) -> None:
    if (archive or heat_map) and search.method != "ccea":
        raise InputError("--archive and --heat-map apply only to --method ccea")
    if heat_map and heat_map.suffix.lower() not in _PICTURES:
        raise InputError(f"--heat-map {heat_map} must end in one of {', '.join(_PICTURES)}")
    if output.suffix.lower() in _DATA_SUFFIXES:
        raise InputError(f"-o {output} is named like a data file; name the model *.omniga")
    check_outputs([output, archive, heat_map], [data, search.settings])
    estimator = build(search)
    if stop_like:
        estimator.set_params(stop_at=_stopping_point(stop_like, search))
    training, summary = read_training(data, reading, roles)
    if not as_json:
        say_summary(summary)

    if limit := search.time_limit:
        # The limit is for the whole command, but a slow start must leave time for one tree.
        left = round(limit - (time.monotonic() - started), 1)
        estimator.set_params(time_limit=max(left, min(limit, _LEAST_SEARCH_SECONDS)))
    with progress_bar("Training") as progress:
        watched(estimator, progress).set_params(positive=roles.positive)._fit_training(training)
    if limit:
        estimator.set_params(time_limit=limit)
    seconds = time.monotonic() - started
    estimator.save(output)
    if archive:
        write_table(estimator.archive_, archive)
    if heat_map:
        _draw(estimator, heat_map)

    facts = getattr(estimator, "search_", {})
    stopped, better = facts.get("stopped_at") is not None, facts.get("better_than_chance")
    if as_json:
        result = {"model": str(output), "method": search.method, "seed": estimator.seed_}
        result["better_than_chance"] = better
        say_json(result | {"seconds": round(seconds, 2), "stopped_early": stopped, "data": summary})
        return
    say(f"Trained {search.method} in {seconds:.1f} s and saved {output}")
    if stopped:
        say(f"The search was stopped early. To repeat it exactly, add --stop-like {output}")
    if better is False:
        say("This model is no better than chance, even by the out-of-fold scores that chose it.")
    say("To learn how well it predicts, run `omniga evaluate` on new rows, or `omniga compare`.")


def _stopping_point(model: Path, search: Search) -> Any:
    if search.method != "omniga":
        raise InputError(f"--stop-like does not apply to --method {search.method}")
    earlier = load(model)
    if earlier._method != "omniga":
        raise InputError(f"--stop-like needs a model of --method omniga, which {model} is not")
    return earlier.search_["stopped_at"]


def _draw(estimator: TableClassifier, path: Path) -> None:
    with atomic_write(path) as file:
        estimator.plot_importance().savefig(file, format=path.suffix[1:].lower())
