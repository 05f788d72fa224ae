"""A trained CCEA: for each target class, an archive of clauses and a disjunction of some."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omniga_weka.core.model import Model, Prediction
from omniga_weka.core.table import Bools, Floats, Schema
from omniga_weka.core.view import (
    History,
    Panel,
    Rule,
    Section,
    Series,
    View,
)
from omniga_weka.methods.ccea.importance import Importance, row_shares
from omniga_weka.methods.ccea.rules import Clause
from omniga_weka.methods.ccea.significance import PermutationTest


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
    clause_progress: tuple[float, ...] = ()
    disjunction_progress: tuple[float, ...] = ()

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

    def outcome(self, schema: Schema) -> str:
        return f"{schema.target} = {schema.labels[self.label]}"

    def ranking(self, schema: Schema, share: float, rows: float) -> pd.DataFrame:
        reach = self.importance.rows_with(share)
        names = [schema.columns[column].name for column in self.importance.columns]
        columns = {"feature": names, "rows": reach, "important": reach > rows}
        ranking = pd.DataFrame({"label": schema.labels[self.label], **columns})
        return ranking.iloc[np.lexsort((-self.importance.mean_shares(), -reach))]

    def panel(
        self, schema: Schema, share: float, rows: float, top: int, values: Floats | None
    ) -> Panel:
        ranking = self.ranking(schema, share, rows).head(top)
        if values is None:
            shares = self.importance.sorted_shares(200)[ranking.index]
        elif len(shares := row_shares(self.archive, values)[ranking.index]):
            # Rows that rest on the same features come side by side.
            shares = shares[:, np.lexsort([*-shares[::-1], *(shares < share)[::-1]])]
        return Panel(self.outcome(schema), list(ranking.feature), list(ranking.important), shares)


@dataclass(frozen=True)
class CCEAModel(Model):
    """Two labels need one rule set, for the positive class. More need one each."""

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

    def used_columns(self) -> set[int]:
        clauses = (clause for each in self.rule_sets for clause in each.disjunction)
        return {condition.column for clause in clauses for condition in clause.conditions}

    def view(self) -> View:
        (first, *others), notes = self.rule_sets, []
        if others:
            notes = ["Where several rules match, or none does, the most probable label wins."]
        elif first.chosen:
            notes = [f"ELSE {self.schema.target} = {self.schema.labels[1 - first.label]}"]
        closing = Section(notes=[*notes, "", *self._archive_lines()])
        panels = [each.panel(self.schema, 0.5, 0.5, 20, None) for each in self.rule_sets]
        return View([*map(self._section, self.rule_sets), closing], self._history(), panels)

    def _section(self, rule_set: RuleSet) -> Section:
        outcome = rule_set.outcome(self.schema)
        rules = [
            Rule(
                clause.text(self.schema),
                clause.hits / clause.matches,
                clause.hits / clause.targets,
                clause.log10_p,
                self.test.is_significant(clause.log10_p) if self.test else None,
            )
            for clause in rule_set.disjunction
        ]
        none = [] if rules else [f"No rule was found for {outcome}."]
        return Section(summary=none, rules=rules, outcome=outcome)

    def _history(self) -> History | None:
        series = [
            Series(
                f"{stage} of {self.schema.labels[each.label]}",
                best,
                {"Generations": len(best), "Generation of the best": best.index(best[-1])},
            )
            for each in self.rule_sets
            for stage, best in (
                ("a clause", each.clause_progress),
                ("a disjunction", each.disjunction_progress),
            )
            if best
        ]
        summary = (
            f"{self.evaluations:,} fitness evaluations. The chart shows the best fitness in each "
            "archive; lower is better. A disjunction's includes the price of its tests."
        )
        return History(summary, "Fitness (log10 P)", series) if series else None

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
