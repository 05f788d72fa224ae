"""The default protocol: one search on out-of-fold Brier scores, then a calibrated blend."""

import asyncio
from collections.abc import Sequence

import numpy as np
from numpy.random import RandomState

from omniga_weka.core.calibration import calibrate
from omniga_weka.core.splits import cross_validation_rows
from omniga_weka.core.table import Floats
from omniga_weka.core.thresholds import tune_threshold
from omniga_weka.methods.omniga.blending import choose_members
from omniga_weka.methods.omniga.ensemble import Ensemble, Member, blend
from omniga_weka.methods.omniga.folds import prepare_folds
from omniga_weka.methods.omniga.genome import Encoding, Genome
from omniga_weka.methods.omniga.growth import Rules
from omniga_weka.methods.omniga.operators import breed, mutate, random_genome
from omniga_weka.methods.omniga.problem import BRIER, Problem
from omniga_weka.methods.omniga.protocol import Conclusion, SearchProtocol
from omniga_weka.methods.omniga.search import Breeder, Search

_VARIANT_MUTATION = 0.3


class CvProtocol(SearchProtocol):
    async def prepare(self) -> None:
        context, settings = self.context, self.context.settings
        validations = cross_validation_rows(self.table, settings.folds, context.seed)
        self._validated_rows = np.concatenate(validations)
        folds = await prepare_folds(context.engine, self.table, validations, settings, robust=True)
        rules = Rules(settings.min_rows, free_thresholds=True)
        self.problem = Problem(context.engine, folds, rules, BRIER, keep_models=True)
        feature_count = len(folds[0].preparation.columns)
        encoding = Encoding(
            settings.learners, settings.depth, feature_count, gene_addons=tuple(settings.addons)
        )
        first = self._first_generation(encoding, context.random("first generation"))
        breeder = self._breeder(encoding, context.random("breeding"))
        self.searches = [
            Search(self.problem, encoding, first, breeder, settings.generations, context.on_trial)
        ]

    async def conclude(self) -> Conclusion:
        (search,) = self.searches
        truth, weights = self.problem.truth, self.problem.weights
        archive = search.archive
        probabilities = np.array([each.outcome.probability for each in archive if each.outcome])
        picks = choose_members(probabilities, truth, weights, self.context.settings.ensemble_rounds)
        chosen = np.argsort(-picks, kind="stable")[: np.count_nonzero(picks)]
        blended = blend(list(probabilities[chosen]), picks[chosen].tolist())
        calibration = calibrate(blended, truth, weights)
        calibrated = calibration.apply(blended)
        self.out_of_fold = calibrated[np.argsort(self._validated_rows)]
        threshold = tune_threshold(calibrated, truth, weights, self.context.metric)
        trees = await asyncio.gather(*(self.problem.final_trees(archive[i].plan) for i in chosen))
        members = tuple(map(Member, trees, picks[chosen].tolist()))
        preparations = tuple(fold.preparation for fold in self.problem.folds)
        return Ensemble("blend", preparations, members, None, calibration, threshold), {
            "scheme": "blend",
            "folds": len(preparations),
            "trees_tried": len(search.tried),
            "deeper_trees_tried": sum(trial.plan.size > 1 for trial in search.tried),
            "best_by_generation": search.best_by_generation,
        }

    def _first_generation(self, encoding: Encoding, random: RandomState) -> list[Genome]:
        """The listed trees, a node of each learner that they leave out, then mutants of those."""
        settings = self.context.settings
        listed = {node["learner"] for tree in settings.first_generation for node in tree}
        added = [[{"learner": each.name}] for each in settings.learners if each.name not in listed]
        known = [g for g in map(encoding.encode, [*added, *settings.first_generation]) if g]
        known = known or [random_genome(encoding, random)]
        mutants = [
            mutate(known[place % len(known)], encoding, _VARIANT_MUTATION, random)
            for place in range(settings.population - len(known))
        ]
        return [*known, *mutants][: settings.population]

    def _breeder(self, encoding: Encoding, random: RandomState) -> Breeder:
        settings = self.context.settings

        def by_rank(genomes: Sequence[Genome], fitness: Floats) -> list[Genome]:
            if settings.random_search:
                return [random_genome(encoding, random) for _ in genomes]
            # One poor tree would otherwise make all the others look equally fit.
            ranks = np.where(
                np.isfinite(fitness), np.searchsorted(np.sort(fitness), fitness), -np.inf
            )
            chances = (settings.crossover[0], settings.mutation[0])
            return breed(genomes, ranks, encoding, chances, random)

        return by_rank
