"""The model of the readable protocol. Its printed numbers are all there is to it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from omniga_weka.core.arithmetic import softmax
from omniga_weka.core.model import Prediction
from omniga_weka.core.table import Floats, Schema
from omniga_weka.core.thresholds import decide, uses_thresholds
from omniga_weka.core.view import Grid, History, Section, Series, View
from omniga_weka.methods.ccea.rules import exact_text
from omniga_weka.methods.omniga.inputs.terms import Clause, Term
from omniga_weka.methods.omniga.model import OmniGAModel
from omniga_weka.methods.omniga.view import search_size

_LARGEST = 1e100


def reference_class(schema: Schema) -> int:
    """The class whose score is 0. Each of the others has points."""
    return 1 - schema.positive if len(schema.labels) == 2 else 0


@dataclass(frozen=True)
class Line:
    """A term, its value where it is unknown, and each class's points for a unit of it."""

    term: Term
    unknown: float
    points: tuple[float, ...]


@dataclass(frozen=True)
class Card:
    """A logistic model."""

    start: tuple[float, ...]
    lines: tuple[Line, ...]

    def scores(self, values: Floats) -> Floats:
        scores = np.tile(self.start, (len(values), 1))
        for line in self.lines:
            cells = np.nan_to_num(line.term.of(values), nan=line.unknown)
            scores += np.outer(np.clip(cells, -_LARGEST, _LARGEST), line.points)
        return scores


@dataclass(frozen=True)
class Scorecard:
    """One card or, with a `split`, one for the rows that meet it and one for the rest."""

    split: Clause | None
    cards: tuple[Card, ...]
    thresholds: tuple[float, ...]

    @property
    def terms(self) -> list[Term]:
        used = [line.term for card in self.cards for line in card.lines]
        return [self.split, *used] if self.split else used


@dataclass(frozen=True, eq=False)
class ReadableModel(OmniGAModel):
    scorecard: Scorecard

    @property
    def account(self) -> str:
        return (
            f"a ridge logistic regression{' on each side of a split' * bool(self.scorecard.split)}"
            f" with {len(self.scorecard.terms)} terms in all, which were selected within each fold"
        )

    @property
    def threshold(self) -> float | None:
        return self.scorecard.thresholds[0] if len(self.schema.labels) == 2 else None

    def used_columns(self) -> set[int]:
        return {column for term in self.scorecard.terms for column in term.columns}

    def predict(self, values: Floats) -> Prediction:
        split, (first, *others) = self.scorecard.split, self.scorecard.cards
        scores = first.scores(values)
        if split:
            scores = np.where(split.of(values)[:, np.newaxis], scores, others[0].scores(values))
        rule = (self.scorecard.thresholds, self.schema.positive, self.search["metric"])
        return Prediction(probabilities := softmax(scores), decide(probabilities, *rule))

    def view(self) -> View:
        schema, split, (facts,) = self.schema, self.scorecard.split, self.search["classes"]
        titles = [f"If {split.text(schema)}", "Otherwise"] if split else [""]
        grids = list(map(self._grid, titles, self.scorecard.cards))
        section = Section(summary=[search_size(self.search)], grids=grids, notes=[*self._notes()])
        picked = [(text, f"{count} of {facts['folds']}") for text, count in facts["picked"].items()]
        history = History(
            "The chart shows the out-of-fold log loss of the best tree with each number of terms.",
            "Log loss",
            [Series(schema.target, facts["loss_by_terms"], {"Trees tried": facts["trees_tried"]})],
            step="Terms",
            grids=[Grid("How often each term was picked", ("Term", "Folds"), picked)],
        )
        return View([section], history)

    def _grid(self, title: str, card: Card) -> Grid:
        labels = self.schema.labels
        scored = [at for at in range(len(labels)) if at != reference_class(self.schema)]

        def cells(points: tuple[float, ...], with_ratio: bool) -> Iterator[str]:
            for at in scored:
                yield f"{'+' * (points[at] >= 0)}{exact_text(points[at])}"
                yield _odds_ratio(points[at]) if with_ratio else ""

        rows = [("(start)", *cells(card.start, False), "")]
        for line in card.lines:
            unknown = "" if line.term.is_yes_or_no else exact_text(line.unknown)
            rows.append((line.term.text(self.schema), *cells(line.points, True), unknown))
        headings = [each for at in scored for each in (f"Points for {labels[at]}", "Odds ratio")]
        return Grid(title, ("Term", *headings, "If unknown"), rows)

    def _notes(self) -> Iterator[str]:
        labels, thresholds = self.schema.labels, self.scorecard.thresholds
        yield ""
        yield "Multiply each term by its points, and add up to a score. A condition is 1 or 0."
        yield "A missing value meets no condition. A ratio to 0 is unknown."
        if len(labels) == 2:
            positive = labels[self.schema.positive]
            yield f"P({positive}) = 1 / (1 + exp(-score)). At the threshold or above, predict it."
            return
        yield f"{labels[0]} scores 0. A class's probability is its share of the sum of exp(score)."
        if uses_thresholds(self.search["metric"]):
            divisors = ", ".join(f"{a} {b}" for a, b in zip(labels, thresholds, strict=True))
            yield f"Predict the class whose probability is largest once divided by: {divisors}."


def _odds_ratio(points: float) -> str:
    """With the digits that tell it from 1."""
    digits = 2 - math.floor(math.log10(abs(points))) if 0 < abs(points) < 0.1 else 3
    return f"{math.exp(min(points, 700)):.{digits}g}"
