"""The default protocol: a search for trees that add to a blend of out-of-fold probabilities."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from omniga_weka.core.calibration import Calibration, calibrate, of_truth, surprise
from omniga_weka.core.errors import WekaError
from omniga_weka.core.table import Floats, Schema
from omniga_weka.core.thresholds import tune_thresholds
from omniga_weka.engine.tasks import sample_rows
from omniga_weka.methods.omniga.blend import Blend, BlendModel, Ingredient
from omniga_weka.methods.omniga.blending import adds_nothing, blend_weights, mixed
from omniga_weka.methods.omniga.crossing import CrossValidated
from omniga_weka.methods.omniga.genome import Genome, Plan
from omniga_weka.methods.omniga.growth import Rules, Unfit
from omniga_weka.methods.omniga.inputs.survey import Survey
from omniga_weka.methods.omniga.model import stored
from omniga_weka.methods.omniga.protocol import Conclusion
from omniga_weka.methods.omniga.search import Search, Trial
from omniga_weka.methods.omniga.tree import Node
from omniga_weka.methods.omniga.view import NAMED_FEATURES
from omniga_weka.weka.storage import Snapshot

_RANKING_ROWS = 2000


@dataclass(eq=False)
class BlendSearch(Search):
    """Parents are the blend's members, a child races the blend, and the blend's loss is the score.

    It ends with a generation that lowers that loss by less than the share `least_gain`.
    """

    most_members: int = 1
    least_gain: float = 0.0
    _calibrated: dict[Plan, tuple[Calibration, Floats]] = field(default_factory=dict)
    _weights: Floats = field(default_factory=lambda: np.empty(0))
    _of_truth: Floats | None = None

    @property
    def finished(self) -> bool:
        *_, before, now = [-np.inf, -np.inf, *self.best_by_generation]
        stalls = self.least_gain and now - before < self.least_gain * -now and before > -np.inf
        return super().finished or bool(stalls)

    def calibrated(self, trial: Trial) -> tuple[Calibration, Floats]:
        assert trial.outcome
        if trial.plan not in self._calibrated:
            held, probabilities = self.problem.held_out, trial.outcome.distribution
            calibration = calibrate(probabilities, held.classes, held.weights)
            self._calibrated[trial.plan] = calibration, calibration.apply(probabilities)
        return self._calibrated[trial.plan]

    def weigh(self, trials: Sequence[Trial]) -> tuple[Floats, Floats]:
        """Each tree's weight, and the blend's probabilities."""
        held, probabilities = self.problem.held_out, [self.calibrated(each)[1] for each in trials]
        right = np.array([of_truth(each, held.classes) for each in probabilities]) + 1e-12
        weights = blend_weights(right, held.weights, self.most_members).round(4)
        kept = np.flatnonzero(weights)
        return weights, mixed(np.array([probabilities[at] for at in kept]), weights[kept])

    def _propose(self) -> Sequence[Genome]:
        if self._of_truth is None:
            return super()._propose()
        # The roulette wheel gives the least fit no share, so that must not be a member.
        genomes = [trial.genome for trial in self.archive]
        return self.breed([*genomes, genomes[0]], np.append(self._weights, 0))

    def _race(self) -> Callable[[Floats], bool] | None:
        if (blend := self._of_truth) is None:
            return None

        def trails(so_far: Floats) -> bool:
            held = self.problem.held_out.take(np.arange(len(so_far)))
            own = calibrate(so_far, held.classes, held.weights).apply(so_far)
            rival = blend[: len(so_far)]
            return adds_nothing(of_truth(own, held.classes), rival, held.weights, held.groups)

        return trails

    def _best(self) -> float:
        if not (archive := self.archive):
            return -np.inf
        held, (self._weights, blended) = self.problem.held_out, self.weigh(archive)
        self._of_truth = of_truth(blended, held.classes) + 1e-12
        return -surprise(self._of_truth, held.weights) / len(held)


class CvProtocol(CrossValidated[Blend]):
    @staticmethod
    def model(
        schema: Schema,
        answers: Sequence[Blend],
        snapshots: Mapping[str, Snapshot],
        search: dict[str, Any],
    ) -> BlendModel:
        nodes, holds_rows = stored(answers[0].nodes(), snapshots)
        return BlendModel(schema, search | {"holds_rows": holds_rows}, nodes, answers[0])

    async def prepare(self) -> None:
        settings = self.context.settings
        encoding = self._set_up(Rules(settings.min_rows, free_thresholds=True), keep_models=False)
        listed = {node["learner"] for tree in settings.first_generation for node in tree}
        added = [[{"learner": each.name}] for each in settings.learners if each.name not in listed]
        self._search = BlendSearch(
            self.problem,
            encoding,
            self._first_generation(encoding, [*added, *settings.first_generation]),
            self._breeder(encoding),
            lambda *_: 0.0,  # A tree has no merit apart from the blend.
            settings.generations,
            self.context.on_trial,
            most_members=settings.ensemble_rounds,
            least_gain=settings.least_gain,
        )
        self.searches = [self._search]

    async def conclude(self) -> Conclusion[Blend]:
        search, held = self._search, self.problem.held_out
        trials = search.archive
        while trials:
            weights, blended = search.weigh(trials)
            chosen = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
            trees = await asyncio.gather(*(self._refit(trials[at].plan) for at in chosen))
            members = tuple(
                Ingredient(tree, float(weights[at]), search.calibrated(trials[at])[0])
                for at, tree in zip(chosen, trees, strict=True)
                if tree
            )
            if len(members) == len(chosen):
                calibration = calibrate(blended, held.classes, held.weights)
                self._keep_out_of_fold(calibrated := calibration.apply(blended))
                thresholds = tune_thresholds(held, calibrated, self.context.metric)
                return Blend(members, calibration, thresholds), self._facts(
                    "blend"
                ) | self._ranked()
            del trials[chosen[trees.index(None)]]
        raise WekaError("Weka refused every tree on all rows. Check the learners' settings.")

    async def _refit(self, plan: Plan) -> Node | None:
        try:
            return await self.problem.final_tree(plan.for_all_rows(), self._all_rows)
        except Unfit:
            return None

    def _ranked(self) -> dict[str, Any]:
        if len(self.table.schema.columns) <= NAMED_FEATURES:
            return {}
        sample = self.table.take(sample_rows(self.table.classes, _RANKING_ROWS))
        ranking = Survey(sample, self.context.settings.max_categories).ranking
        return {"ranking": ranking[:NAMED_FEATURES].tolist()}
