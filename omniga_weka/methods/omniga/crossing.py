"""What the cv and readable protocols share: folds of the raw table, then a fit to all rows."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from omniga_weka.core.splits import cross_validation_rows
from omniga_weka.core.table import Floats
from omniga_weka.engine.pool import Shared
from omniga_weka.engine.tasks import Partition
from omniga_weka.methods.omniga.folds import partition
from omniga_weka.methods.omniga.genome import Encoding, Genome
from omniga_weka.methods.omniga.growth import Rules
from omniga_weka.methods.omniga.inputs.recipe import Recipe
from omniga_weka.methods.omniga.learners import Size
from omniga_weka.methods.omniga.operators import breed, mutate, random_genome
from omniga_weka.methods.omniga.problem import Problem
from omniga_weka.methods.omniga.protocol import Answer, SearchProtocol
from omniga_weka.methods.omniga.search import Breeder

_VARIANT_MUTATION = 0.3


class CrossValidated(SearchProtocol[Answer]):
    search_share = 0.7

    def _set_up(self, rules: Rules, keep_models: bool, kind: type[Encoding] = Encoding) -> Encoding:
        settings, schema = self.context.settings, self.table.schema
        validations = cross_validation_rows(self.table, settings.folds, self.context.seed)
        self._validated_rows = np.concatenate(validations)
        folds = [partition(self.table, rows).share() for rows in validations]
        self.problem = Problem(self.context.engine, folds, rules, keep_models)
        size = Size(len(schema.columns), len(schema.labels))
        recipe = Recipe(
            columns=settings.max_features,
            max_categories=settings.max_categories,
            max_terms=settings.max_terms,
        )
        return kind(settings.learners, settings.depth, size, (), tuple(settings.addons), recipe)

    @cached_property
    def _all_rows(self) -> Shared[Partition]:
        return Partition(self.table, len(self.table)).share()

    def _keep_out_of_fold(self, probabilities: Floats) -> None:
        self.out_of_fold = probabilities[np.argsort(self._validated_rows)]

    def _first_generation(
        self, encoding: Encoding, trees: Sequence[Sequence[Mapping[str, Any]]]
    ) -> list[Genome]:
        """The trees that the encoding can express, then mutants of those."""
        count, random = self.context.settings.population, self.context.random("first generation")
        known = [*filter(None, map(encoding.encode, trees))] or [random_genome(encoding, random)]
        mutants = [
            mutate(known[place % len(known)], encoding, _VARIANT_MUTATION, random)
            for place in range(count - len(known))
        ]
        return [*known, *mutants][:count]

    def _breeder(self, encoding: Encoding) -> Breeder:
        settings, random = self.context.settings, self.context.random("breeding")

        def by_rank(genomes: Sequence[Genome], fitness: Floats) -> list[Genome]:
            if settings.random_search:
                return [random_genome(encoding, random) for _ in range(settings.population)]
            # One poor tree would otherwise make all the others look equally fit.
            ranks = np.searchsorted(np.sort(fitness), fitness).astype(float)
            chances = (settings.crossover[0], settings.mutation[0])
            ranks = np.where(np.isfinite(fitness), ranks, -np.inf)
            return breed(genomes, ranks, encoding, chances, random, settings.population)

        return by_rank

    def _facts(self, scheme: str) -> dict[str, Any]:
        (search,) = self.searches
        return {
            "scheme": scheme,
            "folds": len(self.problem.folds),
            "trees_tried": len(search.tried),
            "deeper_trees_tried": sum(trial.plan.size > 1 for trial in search.tried),
            "best_by_generation": search.best_by_generation,
        }
