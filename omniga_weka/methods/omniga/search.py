"""One run of the genetic algorithm."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from omniga_weka.core.table import Floats
from omniga_weka.methods.omniga.genome import Encoding, Genome, Plan
from omniga_weka.methods.omniga.problem import Problem
from omniga_weka.methods.omniga.tree import Outcome

# The generation under way when a search was stopped, and the places in it that were finished.
StopPoint: TypeAlias = tuple[int, Sequence[int]]
Breeder: TypeAlias = Callable[[Sequence[Genome], Floats], list[Genome]]


@dataclass(frozen=True, eq=False)
class Trial:
    """`outcome` covers the validation rows, and is None for a tree that is unfit or lost a race."""

    genome: Genome
    plan: Plan
    fitness: float
    outcome: Outcome | None


def merit(trial: Trial) -> tuple[bool, float, int]:
    """Sorts the fitter last and, among equals, the tree with fewer nodes."""
    return trial.outcome is not None, trial.fitness, -trial.plan.size


@dataclass(eq=False)
class Search:
    """Its state is valid at every await, so it can be stopped at any moment."""

    problem: Problem
    encoding: Encoding
    first_generation: Sequence[Genome]
    breed: Breeder
    fitness: Callable[[Plan, Outcome], float]
    generations: int
    on_trial: Callable[[], None]
    best_by_generation: list[float] = field(default_factory=list)
    _population: list[tuple[Genome, Trial]] = field(default_factory=list)
    _under_way: dict[int, Trial] = field(default_factory=dict)
    _tried: dict[Plan, Trial] = field(default_factory=dict)

    @property
    def stop_point(self) -> StopPoint:
        return len(self.best_by_generation), sorted(self._under_way)

    @property
    def finished(self) -> bool:
        return len(self.best_by_generation) > self.generations

    @property
    def population(self) -> list[Trial]:
        """The last whole generation, and what is finished of the next, less the unfit."""
        return self._with_latest([trial for _, trial in self._population])

    @property
    def archive(self) -> list[Trial]:
        """Every distinct tree that was tried on all folds, in the order of the search."""
        trials = self._with_latest(list(self._tried.values()))
        return list({trial.plan: trial for trial in trials}.values())

    @property
    def tried(self) -> list[Trial]:
        return list(self._tried.values())

    async def run(self, stop_at: StopPoint | None) -> None:
        while not self.finished:
            generation, genomes = len(self.best_by_generation), self._propose()
            stops_here = stop_at is not None and stop_at[0] == generation
            places = stop_at[1] if stop_at and stops_here else range(len(genomes))
            await asyncio.gather(*(self._try(genomes, generation, place) for place in places))
            if stops_here:
                return
            self._advance(genomes)

    def _with_latest(self, trials: list[Trial]) -> list[Trial]:
        latest = [trial for _, trial in sorted(self._under_way.items())]
        return [trial for trial in trials + latest if trial.outcome]

    def _propose(self) -> Sequence[Genome]:
        if not self._population:
            return self.first_generation
        genomes, trials = zip(*self._population, strict=True)
        return self.breed(genomes, np.array([trial.fitness for trial in trials]))

    def _race(self) -> Callable[[Floats], bool] | None:
        return None

    def _fittest(self) -> tuple[Genome, Trial]:
        return max(self._population, key=lambda member: merit(member[1]))

    async def _try(self, genomes: Sequence[Genome], generation: int, place: int) -> None:
        plan = self.encoding.decode(genomes[place])
        trial = self._tried.get(plan) if self.problem.engine.reuse else None
        if trial is None:
            priority = generation * len(genomes) + place
            outcome = await self.problem.validate(plan, priority, self._race())
            fitness = self.fitness(plan, outcome) if outcome else -np.inf
            trial = Trial(genomes[place], plan, fitness, outcome)
        # A tree keeps its first verdict, although a later race has another leader.
        self._under_way[place] = self._tried.get(plan, trial)
        self.on_trial()

    def _advance(self, genomes: Sequence[Genome]) -> None:
        members = [(genome, self._under_way[place]) for place, genome in enumerate(genomes)]
        self._tried |= {trial.plan: trial for _, trial in members}
        if self._population:
            worst = min(range(len(members)), key=lambda place: merit(members[place][1]))
            members[worst] = self._fittest()
        self._population, self._under_way = members, {}
        self.best_by_generation.append(self._best())

    def _best(self) -> float:
        return self._fittest()[1].fitness
