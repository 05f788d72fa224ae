"""The paper's framework: eight OmniGA models over a grid, each with three predictions."""

import asyncio
import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from omniga_weka.core.scores import binary_score
from omniga_weka.core.splits import holdout_rows
from omniga_weka.core.table import Bools, Floats, Ints, Schema, Table
from omniga_weka.engine.pool import Shared
from omniga_weka.engine.tasks import NodeTask, Partition, WekaLearner
from omniga_weka.methods.omniga.ensemble import Ensemble, Member, stacked_features, vote
from omniga_weka.methods.omniga.ensemble_model import EnsembleModel
from omniga_weka.methods.omniga.folds import Fold, prepare_folds
from omniga_weka.methods.omniga.genome import Encoding, Plan
from omniga_weka.methods.omniga.growth import Rules
from omniga_weka.methods.omniga.learners import Size
from omniga_weka.methods.omniga.model import stored
from omniga_weka.methods.omniga.operators import breed, random_genome
from omniga_weka.methods.omniga.problem import Problem
from omniga_weka.methods.omniga.protocol import (
    Conclusion,
    FitContext,
    SearchProtocol,
)
from omniga_weka.methods.omniga.search import Search, StopPoint, merit
from omniga_weka.methods.omniga.tree import Node, Outcome
from omniga_weka.methods.omniga.view import NAMED_FEATURES
from omniga_weka.weka.storage import Snapshot

SCHEMES = ("tree", "vote", "forest")


@dataclass(frozen=True, eq=False)
class _Candidate:
    """One of a search's three predictions."""

    search: Search
    scheme: str
    plans: list[Plan]
    score: float
    forest: tuple[Shared[Partition], NodeTask] | None = None

    def merit(self, ensembles_first: bool) -> tuple[float, bool, int, int, int]:
        """Ties go to fewer nodes, then the earlier scheme, then fewer add-ons."""
        nodes = sum(plan.size for plan in self.plans)
        addons = len(self.search.encoding.fixed_addons)
        favoured = ensembles_first and self.scheme != "tree"
        return self.score, favoured, -nodes, -SCHEMES.index(self.scheme), -addons


class PaperProtocol(SearchProtocol[Ensemble]):
    search_share = 0.95

    def __init__(self, context: FitContext, table: Table) -> None:
        super().__init__(context, table)
        self._chances: dict[Search, tuple[float, float]] = {}
        self._stacked: dict[Search, list[_Candidate]] = {}

    @staticmethod
    def tables(table: Table) -> list[Table]:
        return table.two_class_tables()

    @staticmethod
    def model(
        schema: Schema,
        answers: Sequence[Ensemble],
        snapshots: Mapping[str, Snapshot],
        search: dict[str, Any],
    ) -> EnsembleModel:
        nodes, holds_rows = stored([node for each in answers for node in each.nodes()], snapshots)
        # The paper's fitness scores each class's own yes or no, unless the metric is AUC.
        facts = {"holds_rows": holds_rows, "claims_decide": search["metric"] != "auc"}
        return EnsembleModel(schema, search | facts, nodes, tuple(answers))

    async def prepare(self) -> None:
        context, settings = self.context, self.context.settings
        fold = self._fold = await self._prepared(holdout_rows(self.table, context.seed))
        self.problem = Problem(context.engine, [fold.shared], Rules(), context.time_limited)
        shape = (settings.learners, settings.depth, Size(len(fold.preparation.columns)))
        random = context.random("first generation")
        first = [random_genome(Encoding(*shape), random) for _ in range(settings.population)]
        grid = list(itertools.product(settings.crossover, settings.mutation))
        for switches in itertools.product([False, True], repeat=len(settings.addons)):
            encoding = Encoding(*shape, tuple(itertools.compress(settings.addons, switches)))
            for point, chances in enumerate(grid):
                random = context.random("breeding", point)
                breeder = partial(breed, encoding=encoding, chances=chances, random=random)
                course = (breeder, self._fitness, settings.generations, context.on_trial)
                search = Search(self.problem, encoding, first, *course)
                self.searches.append(search)
                self._chances[search] = chances

    async def conclude(self) -> Conclusion[Ensemble]:
        return await self._best_of(self._all_candidates())

    async def finalists(self) -> dict[str, Conclusion[Ensemble]]:
        """The best model of each combination of add-ons, and of each scheme."""
        groups = defaultdict(list)
        for candidate in self._all_candidates():
            groups["+".join(candidate.search.encoding.fixed_addons) or "none"].append(candidate)
            groups[candidate.scheme].append(candidate)
        conclusions = await asyncio.gather(*map(self._best_of, groups.values()))
        return dict(zip(groups, conclusions, strict=True))

    async def _prepared(self, validation: Ints) -> Fold:
        engine, most = self.context.engine, self.context.settings.max_features
        return (await prepare_folds(engine, self.table, [validation], most))[0]

    def _score(self, probability: Floats, positive: Bools) -> float:
        held = self.problem.held_out
        return binary_score(
            self.context.metric, held.is_positive, positive, probability, held.weights
        )

    def _fitness(self, _: Plan, outcome: Outcome) -> float:
        return self._score(outcome.probability, outcome.positive)

    def _all_candidates(self) -> list[_Candidate]:
        return [each for search in self.searches for each in self._candidates(search)]

    async def _best_of(self, candidates: Sequence[_Candidate]) -> Conclusion[Ensemble]:
        settings = self.context.settings
        best = max(candidates, key=lambda each: each.merit(settings.ensembles_win_ties))
        fold, stack = self._fold, best.forest
        if settings.refit:
            fold = await self._prepared(np.arange(0))
            if stack:
                task = replace(stack[1], rows=fold.split.training_rows)
                stack = await self._forest_rows(best.plans, fold), task
        trees = await asyncio.gather(*(self.problem.final_tree(p, fold.shared) for p in best.plans))
        forest = await self._final_forest(*stack) if stack else None
        members = tuple(Member((tree,)) for tree in trees)
        crossover, mutation = self._chances[best.search]
        ranked = {} if fold.ranking is None else {"ranking": fold.ranking[:NAMED_FEATURES].tolist()}
        return Ensemble(best.scheme, (fold.preparation,), members, forest), {
            **ranked,
            "addons": list(best.search.encoding.fixed_addons),
            "scheme": best.scheme,
            "crossover": crossover,
            "mutation": mutation,
            "validation_score": best.score,
            "best_by_generation": best.search.best_by_generation,
        }

    async def _run_search(self, search: Search, stop_at: StopPoint | None) -> None:
        await search.run(stop_at)
        if stop_at is None:
            self._stacked[search] = await self._stack(search) if search.population else []

    def _is_done(self, search: Search) -> bool:
        return search in self._stacked

    def _candidates(self, search: Search) -> list[_Candidate]:
        trials = search.population
        if not trials:
            return []
        fittest = trials.pop(trials.index(max(trials, key=merit)))
        candidates = [_Candidate(search, "tree", [fittest.plan], fittest.fitness)]
        random = self.context.random("voting", self.searches.index(search))
        for count in range(2, len(trials)):
            voters = [fittest, *(trials[i] for i in random.permutation(len(trials))[:count])]
            score = self._score(*vote([each.outcome for each in voters if each.outcome]))
            candidates.append(_Candidate(search, "vote", [each.plan for each in voters], score))
        return candidates + self._stacked.get(search, [])

    async def _forest_rows(self, plans: Sequence[Plan], fold: Fold) -> Shared[Partition]:
        table = fold.split.table
        growth = self.problem.growth(fold.shared)
        roots = await asyncio.gather(*map(growth.grow, plans))
        outcomes = [growth.outcome(root, np.arange(len(table))) for root in roots]
        features = Table(*stacked_features(table.schema, outcomes), table.classes, table.weights)
        return Partition(features, fold.split.training_count).share()

    async def _stack(self, search: Search) -> list[_Candidate]:
        """A forest of each size, trained on what the last generation says of the training rows."""
        plans = [trial.plan for trial in search.population]
        split, shared = self._fold.split, await self._forest_rows(plans, self._fold)

        async def candidate(size: int) -> _Candidate:
            learner = WekaLearner("weka.classifiers.trees.RandomForest", ("-I", str(size)))
            task = NodeTask(learner, split.training_rows)
            _, fit = await self.context.engine.fit(shared, task, self.problem.keep_models)
            probability = fit.scores[split.training_count :, split.table.schema.positive]
            score = self._score(probability, probability >= 0.5)
            return _Candidate(search, "forest", plans, score, (shared, task))

        return await asyncio.gather(*map(candidate, sorted(self.context.settings.forest_sizes)))

    async def _final_forest(self, shared: Shared[Partition], task: NodeTask) -> Node:
        name, fit = await self.context.engine.fit(shared, task, keep_model=True)
        assert fit.snapshot
        self.problem.snapshots[name] = fit.snapshot
        positives = int(shared.value.table.is_positive[task.rows].sum())
        return Node(name, task.learner, len(task.rows), positives, None, 0.0, None, 0.0, None)
