"""One fit: its protocol's searches, run until it ends or is stopped."""

import asyncio
import itertools
import logging
import time
from collections.abc import Callable, Coroutine, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from omniga_weka.core.chance import beats_chance
from omniga_weka.core.errors import InputError, WekaError
from omniga_weka.core.metrics import METRICS
from omniga_weka.core.model import Progress
from omniga_weka.core.table import Floats, Schema, Table
from omniga_weka.engine.engine import Engine
from omniga_weka.engine.traits import warn_of_ignored_weights
from omniga_weka.methods.omniga.cv import CvProtocol
from omniga_weka.methods.omniga.model import OmniGAModel
from omniga_weka.methods.omniga.paper import PaperProtocol
from omniga_weka.methods.omniga.protocol import Conclusion, FitContext, SearchProtocol
from omniga_weka.methods.omniga.readable import ReadableProtocol
from omniga_weka.methods.omniga.settings import Settings, SettingsSource, load_settings

T = TypeVar("T")
logger = logging.getLogger(__name__)

_PROTOCOLS: dict[str, type[SearchProtocol[Any]]] = {
    "cv": CvProtocol,
    "paper": PaperProtocol,
    "readable": ReadableProtocol,
}


@dataclass(frozen=True)
class Request:
    """What to search for. The fields up to `stop_at` decide the result."""

    protocol: str
    metric: str
    seed: int
    settings: SettingsSource = None
    population: int | None = None
    generations: int | None = None
    max_terms: int | None = None
    stop_at: Sequence[Any] | None = None
    time_limit: float | None = None
    progress: Progress | None = None
    keep_finalists: bool = False


@dataclass(frozen=True, eq=False)
class Result:
    """The finalists that the model was chosen among are there if they were asked for."""

    model: OmniGAModel
    finalists: dict[str, OmniGAModel]
    out_of_fold: Floats | None


def check_task(table: Table, metric: str) -> None:
    if metric not in METRICS:
        raise InputError(f"The metric must be one of {', '.join(METRICS)}, not {metric!r}.")
    for label, count in zip(table.schema.labels, np.bincount(table.classes), strict=True):
        if count < 2:
            raise InputError(
                f"The class {label!r} has 1 sample, and each class needs a row to train on and "
                "another to validate on. Remove it, or merge it with another class."
            )


async def _all(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    return await asyncio.gather(*work)


def _trial_counter(
    progress: Progress | None, settings: Settings, protocols: Sequence[SearchProtocol[Any]]
) -> Callable[[], None]:
    done = itertools.count(1)

    def on_trial() -> None:
        if progress:
            searches = sum(len(protocol.searches) for protocol in protocols)
            progress(next(done), searches * settings.population * (settings.generations + 1))

    return on_trial


async def _search(protocols: Sequence[SearchProtocol[Any]], stop_at: Sequence[Any] | None) -> None:
    await _all(protocol.prepare() for protocol in protocols)
    shape = [len(protocol.searches) for protocol in protocols]
    if stop_at is not None and [len(stops) for stops in stop_at] != shape:
        raise InputError("stop_at comes from a run with other classes or another protocol.")
    stops = stop_at or [None] * len(protocols)
    await _all(protocol.run(stop) for protocol, stop in zip(protocols, stops, strict=True))


def _search_until_stopped(
    engine: Engine, protocols: Sequence[SearchProtocol[Any]], request: Request, started: float
) -> None:
    """Raises unless every problem has a tree by the end."""
    seconds = None
    if request.time_limit is not None:
        seconds = request.time_limit * protocols[0].search_share - (time.monotonic() - started)
    failure: BaseException = WekaError("Weka refused every tree. Check the learners' settings.")
    try:
        engine.run(_search(protocols, request.stop_at), seconds)
    except TimeoutError:
        failure = InputError("Not one tree was finished within the time limit. Raise it.")
    except KeyboardInterrupt as interrupt:
        failure = interrupt
        logger.warning("Keeping the best model so far. Press Ctrl-C again to stop at once.")
    if not all(any(search.population for search in each.searches) for each in protocols):
        raise failure


def _json_stops(protocols: Sequence[SearchProtocol[Any]]) -> list[list[Any]] | None:
    stops = [[stop and list(stop) for stop in protocol.stop_points()] for protocol in protocols]
    return stops if any(map(any, stops)) else None


def _model(
    protocols: Sequence[SearchProtocol[Any]],
    schema: Schema,
    conclusions: Sequence[Conclusion[Any]],
    search: Mapping[str, Any],
) -> OmniGAModel:
    answers, facts = zip(*conclusions, strict=True)
    for each in facts:  # JSON has no infinity, the fitness of a generation of unfit trees.
        each["best_by_generation"] = [
            f if f > -np.inf else None for f in each["best_by_generation"]
        ]
    snapshots = {k: v for each in protocols for k, v in each.problem.snapshots.items()}
    return protocols[0].model(schema, answers, snapshots, {**search, "classes": list(facts)})


def train(table: Table, request: Request, engine: Engine) -> Result:
    started = time.monotonic()
    check_task(table, request.metric)
    limit = request.time_limit
    if limit is not None and not (isinstance(limit, Real) and 0 < limit < 1e9):
        raise InputError(f"The time limit must be a number of seconds above 0, not {limit!r}.")
    if request.max_terms is not None and request.protocol != "readable":
        raise InputError("max_terms (--terms) applies only to the protocol readable.")
    settings = load_settings(
        request.protocol,
        request.settings,
        len(table),
        len(table.schema.two_class_schemas()),
        population=request.population,
        generations=request.generations,
        max_terms=request.max_terms,
    )
    for learner in settings.learners:
        sample = next(learner.samples())
        warn_of_ignored_weights(sample.classname, sample.options, table.weights)
    protocols: list[SearchProtocol[Any]] = []
    on_trial = _trial_counter(request.progress, settings, protocols)
    context = FitContext(
        engine, settings, request.metric, request.seed, limit is not None, on_trial
    )
    kind = _PROTOCOLS[request.protocol]
    protocols += [kind(context, each) for each in kind.tables(table.with_mean_weight_one())]

    _search_until_stopped(engine, protocols, request, started)
    search: dict[str, Any] = {
        "protocol": request.protocol,
        "metric": request.metric,
        "population": settings.population,
        "generations": settings.generations,
        "stopped_at": _json_stops(protocols),
    }
    search |= {"max_terms": settings.max_terms} if request.protocol == "readable" else {}
    conclusions = engine.run(_all(each.conclude() for each in protocols))
    out_of_fold, known = protocols[0].out_of_fold, (table.classes, table.weights, table.groups)
    search["better_than_chance"] = (
        None if out_of_fold is None else beats_chance(out_of_fold, *known, selected=True)
    )
    by_problem = (
        engine.run(_all(each.finalists() for each in protocols)) if request.keep_finalists else [{}]
    )
    finalists = {
        name: _model(protocols, table.schema, [each[name] for each in by_problem], search)
        for name in by_problem[0]
        if all(name in each for each in by_problem)  # A stopped search may lack some.
    }
    return Result(_model(protocols, table.schema, conclusions, search), finalists, out_of_fold)
