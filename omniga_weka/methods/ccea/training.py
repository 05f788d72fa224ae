"""From a table to a model: both stages for each target class, then the permutation test."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator

from omniga_weka.core.model import Progress
from omniga_weka.core.table import Floats, Ints, Table
from omniga_weka.methods.ccea.clauses import Clauses
from omniga_weka.methods.ccea.counting import Tally, unpack
from omniga_weka.methods.ccea.disjunctions import Disjunctions
from omniga_weka.methods.ccea.importance import Importance
from omniga_weka.methods.ccea.index import Index
from omniga_weka.methods.ccea.layers import NO_GENE, Archive, Budget, evolve, orders
from omniga_weka.methods.ccea.model import CCEAModel, RuleSet, smoothed_rate
from omniga_weka.methods.ccea.settings import Settings
from omniga_weka.methods.ccea.significance import (
    PermutationTest,
    check_exchangeable,
    shuffled_classes,
)

Tick: TypeAlias = Callable[[], None]

_DISJUNCTION_LAYER_SIZE = 20
_DISJUNCTION_BIN_SIZE = 5


@dataclass(frozen=True, eq=False)
class _ClauseSearch:
    """The clause search on given rows, which real and shuffled labels go through alike."""

    index: Index
    weights: Floats
    labels: tuple[int, ...]
    settings: Settings

    def clauses(
        self, classes: Ints, label: int, rng: Generator, tick: Tick
    ) -> tuple[Clauses, Archive]:
        settings, features = self.settings, len(self.index.features)
        tally = Tally.of(classes == label, self.weights)
        max_order = max(1, min(settings.max_order, features))
        species = Clauses(self.index, tally, max_order, settings.sensitivity)
        budget = Budget(
            settings.population, settings.generations if features else 0, settings.bin_size
        )
        return species, evolve(species, budget, rng, tick)

    def best_log10_p(self, classes: Ints, rng: Generator) -> float:
        archives = [self.clauses(classes, label, rng, lambda: None)[1] for label in self.labels]
        return min(float(archive.fitness.min(initial=0)) for archive in archives)

    def disjunction(
        self, clauses: Clauses, archive: Ints, rng: Generator, tick: Tick
    ) -> tuple[Ints, Archive]:
        """The places in `archive` of the best disjunction's clauses, and the search's archive."""
        if not len(archive):
            return np.empty(0, dtype=np.int64), Archive(archive, np.empty(0), 0, ())
        settings = self.settings
        # Naming one of 2L tests at random is this improbable, so a test has to earn as much.
        test_cost = settings.parsimony * math.log10(2 * len(self.index.features))
        species = Disjunctions.of(clauses, archive, settings.max_clauses, test_cost)
        budget = Budget(_DISJUNCTION_LAYER_SIZE, settings.generations, _DISJUNCTION_BIN_SIZE)
        found = evolve(species, budget, rng, tick)
        # The fittest clause alone is always a candidate, however short the search was.
        candidates = np.vstack([found.genes, np.where(np.arange(species.max_order), NO_GENE, 0)])
        merits = species.complexity(candidates), orders(candidates), species.fitness(candidates)
        best = candidates[np.lexsort(merits)[0]]
        return best[best != NO_GENE], found


def _rule_set(
    search: _ClauseSearch, table: Table, label: int, rng: Generator, tick: Tick
) -> tuple[RuleSet, int]:
    clauses, archive = search.clauses(table.classes, label, rng, tick)
    chosen, disjunctions = search.disjunction(clauses, archive.genes, rng, tick)
    decoded = clauses.decode(archive.genes)
    weights, is_target = clauses.tally.weights, clauses.tally.is_target
    unmatched = ~unpack(search.index.matching(archive.genes[chosen]), len(table)).any(axis=0)
    rate = smoothed_rate(weights[unmatched & is_target].sum(), weights[unmatched].sum())
    importance = Importance.of(decoded, table.values[is_target], weights[is_target])
    progress = (archive.best_by_generation, disjunctions.best_by_generation)
    rule_set = RuleSet(label, decoded, tuple(chosen.tolist()), float(rate), importance, *progress)
    return rule_set, archive.evaluations + disjunctions.evaluations


def train(
    table: Table, settings: Settings, seed: int, workers: int, progress: Progress | None
) -> CCEAModel:
    """The model depends neither on `workers` nor on the order of the rows."""
    if settings.permutations:
        check_exchangeable(table)
    schema = table.schema
    table = table.take(np.lexsort(table.values.T))
    labels = (schema.positive,) if len(schema.labels) == 2 else tuple(range(len(schema.labels)))
    search = _ClauseSearch(Index.of(table), table.weights, labels, settings)
    search_rng, shuffle_rng = np.random.default_rng(seed).spawn(2)

    steps_per_search = len(labels) * settings.generations
    total = steps_per_search * (2 + settings.permutations)
    report = progress or (lambda done, total: None)
    steps = itertools.count(1)
    found = [
        _rule_set(search, table, label, search_rng, lambda: report(next(steps), total))
        for label in labels
    ]
    report(2 * steps_per_search, total)

    chance_best: list[float] = []
    if settings.permutations:
        for best in Parallel(workers, return_as="generator")(
            delayed(search.best_log10_p)(shuffled_classes(table, rng), rng)
            for rng in shuffle_rng.spawn(settings.permutations)
        ):
            chance_best.append(best)
            report((2 + len(chance_best)) * steps_per_search, total)
    test = PermutationTest(tuple(chance_best), float(settings.level)) if chance_best else None
    rule_sets, evaluations = zip(*found, strict=True)
    return CCEAModel(schema, rule_sets, test, sum(evaluations))
