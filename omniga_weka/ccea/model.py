"""A trained CCEA: for each target class, an archive of clauses and a disjunction of some."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from omniga_weka.ccea.importance import Importance
from omniga_weka.ccea.rules import Clause, Condition
from omniga_weka.ccea.significance import PermutationTest
from omniga_weka.data.model import ModelData, Prediction
from omniga_weka.data.table import Bools, Floats, Schema


def smoothed_rate(hits: float, rows: float) -> float:
    return (hits + 1) / (rows + 2)


@dataclass(frozen=True)
class RuleSet:
    """One class's archive, fittest first. The disjunction is the clauses at the places `chosen`.

    `unmatched_rate` is the probability of the class where none of those matches. The last two
    fields hold the best fitness after each generation of the two searches.
    """

    label: int
    archive: tuple[Clause, ...]
    chosen: tuple[int, ...]
    unmatched_rate: float
    importance: Importance
    clause_progress: tuple[float, ...]
    disjunction_progress: tuple[float, ...]

    @property
    def disjunction(self) -> list[Clause]:
        return [self.archive[place] for place in self.chosen]

    def score(self, values: Floats) -> tuple[Bools, Floats]:
        """Whether each row matches, and the class's probability by its most accurate clause."""
        best = np.zeros(len(values))
        for clause in self.disjunction:
            best = np.maximum(
                best, clause.holds(values) * smoothed_rate(clause.hits, clause.matches)
            )
        return best > 0, np.where(best > 0, best, self.unmatched_rate)


@dataclass(frozen=True)
class CCEAModel:
    """Two labels need one rule set, for the positive class. More need one each."""

    schema: Schema
    rule_sets: tuple[RuleSet, ...]
    test: PermutationTest | None
    evaluations: int

    def predict(self, values: Floats) -> Prediction:
        scores = [rule_set.score(values) for rule_set in self.rule_sets]
        matched, rates = (np.column_stack(part) for part in zip(*scores, strict=True))
        if len(self.rule_sets) == 1:
            (rule_set,) = self.rule_sets
            columns = [1 - rule_set.label, rule_set.label]
            rates = np.hstack([1 - rates, rates])[:, columns]
            matched = np.hstack([~matched & bool(rule_set.chosen), matched])[:, columns]
        # A label whose rule matches beats every label whose rule does not.
        chosen = np.argmax(rates + matched, axis=1)
        return Prediction(rates / rates.sum(axis=1, keepdims=True), chosen)

    def describe(self) -> str:
        lines = [line for rule_set in self.rule_sets for line in self._rule_lines(rule_set)]
        first, *others = self.rule_sets
        if first.chosen and not others:
            lines.append(f"ELSE {self.schema.target} = {self.schema.labels[1 - first.label]}")
        elif others:
            lines.append("Where several rules match, or none does, the most probable label wins.")
        return "\n".join([*lines, "", *self._archive_lines()])

    def _rule_lines(self, rule_set: RuleSet) -> list[str]:
        outcome = f"{self.schema.target} = {self.schema.labels[rule_set.label]}"
        if not rule_set.chosen:
            return [f"No rule was found for {outcome}."]
        lines: list[str] = []
        for clause in rule_set.disjunction:
            figures = (
                f"accuracy {clause.hits / clause.matches:.0%}, "
                f"coverage {clause.hits / clause.targets:.0%}, log10 P {clause.log10_p:.1f}"
            )
            if self.test is not None:
                significant = self.test.is_significant(clause.log10_p)
                figures += ", significant" if significant else ", not significant"
            lines.append(f"{'OR' if lines else 'IF'} {clause.text(self.schema)}  [{figures}]")
        return [*lines, f"THEN {outcome}"]

    def _archive_lines(self) -> list[str]:
        log10_ps = [clause.log10_p for rule_set in self.rule_sets for clause in rule_set.archive]
        size = f"Clauses in the archive: {len(log10_ps)}. Fitness evaluations: {self.evaluations}."
        if self.test is None:
            return [size, "P comes out of a search and is no p-value: set permutations to test it."]
        return [
            size,
            f"Significant at level {self.test.level:g} by {len(self.test.chance_best)} "
            f"permutations (log10 P below {self.test.threshold:.2f}): "
            f"{sum(map(self.test.is_significant, log10_ps))}.",
        ]

    def to_data(self) -> ModelData:
        return ModelData(
            {
                "rule_sets": [asdict(rule_set) for rule_set in self.rule_sets],
                "test": None if self.test is None else asdict(self.test),
                "evaluations": self.evaluations,
            }
        )

    @classmethod
    def from_data(cls, schema: Schema, data: ModelData) -> Self:
        test = data.manifest["test"]
        return cls(
            schema,
            tuple(map(_read_rule_set, data.manifest["rule_sets"])),
            None if test is None else PermutationTest(tuple(test["chance_best"]), test["level"]),
            data.manifest["evaluations"],
        )


def _read_condition(saved: dict[str, Any]) -> Condition:
    categories = None if saved["categories"] is None else tuple(saved["categories"])
    return Condition(saved["column"], categories, saved["above"], saved["up_to"])


def _read_clause(saved: dict[str, Any]) -> Clause:
    conditions = tuple(map(_read_condition, saved["conditions"]))
    return Clause(conditions, saved["matches"], saved["hits"], saved["targets"], saved["log10_p"])


def _read_rule_set(saved: dict[str, Any]) -> RuleSet:
    importance = saved["importance"]
    return RuleSet(
        saved["label"],
        tuple(map(_read_clause, saved["archive"])),
        tuple(saved["chosen"]),
        saved["unmatched_rate"],
        Importance(tuple(importance["columns"]), tuple(map(tuple, importance["reach"]))),
        tuple(map(float, saved.get("clause_progress", ()))),
        tuple(map(float, saved.get("disjunction_progress", ()))),
    )
