"""The part of a gene that says what its node sees, and how that is fitted to the node's rows."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta
from numpy.random import RandomState

from omniga_weka.core.arithmetic import significant
from omniga_weka.core.table import Schema, Table
from omniga_weka.methods.omniga.inputs.axes import (
    RANDOM_FEATURES,
    class_axes,
    focused,
    random_directions,
    random_layer,
)
from omniga_weka.methods.omniga.inputs.construction import constructed
from omniga_weka.methods.omniga.inputs.features import (
    CATEGORY,
    NUMBER,
    UNBOUNDED,
    Coding,
    Inputs,
    Part,
    Source,
)
from omniga_weka.methods.omniga.inputs.readable_terms import readable_terms
from omniga_weka.methods.omniga.inputs.survey import Survey
from omniga_weka.methods.omniga.preparation import Preparation

_PIECES = 5
_MOST_BRANCHES = 32
_CATEGORY_PENALTY = 5.0
_MIXED_FEATURES, _ROTATIONS = 150, 40
# Without axes, a linear learner's time grows with the square of its coefficients.
_DIRECT_COEFFICIENTS, _DIRECT_FEATURES = 200, (16, 50)
_MOST_CELLS = 10_000_000
_NOTHING = np.arange(0)


@dataclass(frozen=True)
class Genes:
    """The keys of a learner's `inputs`. docs/settings.md explains each."""

    shape: Literal["columns", "rotated", "numbers", "pieces", "hinges", "waves", "terms"] = (
        "columns"
    )
    columns: Annotated[int, Meta(ge=1)] = 300
    constructed: Annotated[int, Meta(ge=0)] = 0
    axes: Annotated[float, Meta(ge=0)] = 0
    sharpness: Annotated[float, Meta(gt=0)] = 1
    focus: Annotated[float, Meta(ge=0, le=1)] = 0
    whitening: Annotated[float, Meta(ge=0)] = 0
    draw: Annotated[int, Meta(ge=0)] = 0


@dataclass(frozen=True)
class Recipe(Genes):
    """With the limits of the search."""

    max_categories: int | None = None
    max_terms: int = 0

    def with_genes(self, genes: Mapping[str, Any]) -> "Recipe":
        """Within this one's `columns`. What has no effect is reset, so that twins share a fit."""
        own = replace(
            self, **{**genes, "columns": min(genes.get("columns", Genes.columns), self.columns)}
        )
        mixes = own.shape in ("rotated", "hinges", "waves")
        return replace(
            own,
            sharpness=own.sharpness if own.shape == "waves" else 1,
            focus=own.focus if mixes else 0,
            whitening=own.whitening if mixes else 0,
            draw=own.draw if mixes or own.constructed else 0,
        )

    @property
    def keeps_columns(self) -> bool:
        return self.shape in ("columns", "rotated")

    def row_limit(self, schema: Schema, max_cells: int | None) -> int:
        """The rows that the learner, and the features made on the way to it, have room for."""
        kept = min(self.columns, len(schema.columns))
        widths = [len(each.categories or "x") for each in schema.columns]
        made = sum(np.minimum(widths, self.max_categories or widths)) * kept // len(widths)
        made = made * _PIECES if self.shape in ("pieces", "terms") else made
        made = made + RANDOM_FEATURES if self.shape in ("rotated", "hinges", "waves") else made
        seen = len(schema.labels) if self.axes and not self.keeps_columns else kept
        return max(100, int(min((max_cells or np.inf) / seen, max(1000, _MOST_CELLS / made))))

    def fit(self, training: Table, memo: dict[Hashable, Any]) -> Inputs:
        """Runs in a worker. `memo` lasts as long as nodes come for the same rows."""
        if self.max_categories not in memo:
            memo[self.max_categories] = Survey(training, self.max_categories)
        whole: Survey = memo[self.max_categories]
        if self.shape == "terms":
            return self._terms_alone(whole)
        wanted = (self.columns, self.constructed, not self.keeps_columns, self.draw)
        terms = whole.once(wanted, lambda: constructed(whole, *wanted)) if self.constructed else ()
        source = Source(whole.best_columns(self.columns), terms)
        survey = whole.of(source)
        if not self.keeps_columns:
            return Inputs(source, survey.preparation, _NOTHING, (self._shaped(survey),))
        coding = survey.coding()
        counts = np.bincount(
            coding.columns[coding.kinds == CATEGORY], minlength=len(survey.nominal)
        )
        declared = survey.preparation.schema(survey.table.schema).columns
        many = np.array([len(each.categories or ()) > _MOST_BRANCHES for each in declared])
        parts = [Part(coding.take(np.flatnonzero(coding.kinds != CATEGORY)))]
        # A tree would give each of many categories a branch of its own, with too few rows in it.
        if len(at := np.flatnonzero(many[coding.columns])):
            parts.append(_on_axes(survey, Part(coding.take(at)), _CATEGORY_PENALTY))
        if self.shape == "rotated":
            parts.append(self._mixed(survey, min(_ROTATIONS, 2 * len(coding))))
        if self.axes:
            parts.append(_on_axes(survey, Part(coding), self.axes))
        return Inputs(
            source, survey.preparation, np.flatnonzero((counts > 0) & ~many), tuple(parts)
        )

    def _shaped(self, survey: Survey) -> Part:
        room = _DIRECT_COEFFICIENTS // len(survey.table.schema.labels)
        most = min(self.columns, int(np.clip(room, *_DIRECT_FEATURES))) + self.constructed
        if self.shape in ("hinges", "waves"):
            part = self._mixed(survey, RANDOM_FEATURES if self.axes else most)
        else:
            coding = survey.coding(_PIECES if self.shape == "pieces" else 1)
            part = Part(coding if self.axes else _best_features(survey, coding, most))
        return _on_axes(survey, part, self.axes) if self.axes else part

    def _mixed(self, survey: Survey, count: int) -> Part:
        coding = _best_features(survey, survey.coding(), _MIXED_FEATURES)
        if not len(coding):
            return Part(coding)
        (features, factors), random = survey.standard(coding), RandomState(self.draw)
        directions = random_directions(features, factors, self.whitening, random)
        if self.focus:
            labels = (survey.targets, survey.table.weights)
            directions = focused(features, directions, *labels, self.focus, random)
        bend: Any = {"rotated": "axis", "hinges": "hinge", "waves": "wave"}[self.shape]
        layer = random_layer(features, directions[:, :count], bend, self.sharpness, random)
        return Part(coding, (layer,))

    def _terms_alone(self, whole: Survey) -> Inputs:
        """Scaled linearly, with a round median for a gap, so that the fit can be printed."""
        wanted = (self.columns, self.max_terms)
        terms = (
            whole.once(wanted, lambda: readable_terms(whole, *wanted)) if self.constructed else ()
        )
        source = Source(_NOTHING, terms[: self.constructed])
        known = [each[~np.isnan(each)] for each in source.apply(whole.table.values).T]
        medians = np.array([significant(np.median(each), 3) for each in known])
        every, far = np.arange(len(known)), np.full(len(known), UNBOUNDED)
        spreads = np.array([np.ptp(each) for each in known])
        coding = Coding(np.full(len(known), NUMBER), every, -far, far)
        return Inputs(
            source, Preparation(every, medians, spreads, False, {}), _NOTHING, (Part(coding),)
        )


def _best_features(survey: Survey, coding: Coding, count: int) -> Coding:
    if len(coding) <= count:
        return coding
    merits = survey.merits(coding.apply(survey.scaled))
    return coding.take(np.sort(np.argsort(-merits, kind="stable")[:count]))


def _on_axes(survey: Survey, part: Part, penalty: float) -> Part:
    if not len(part.coding):
        return part
    if part.layers:
        features = part.apply(survey.scaled)
        factors = np.ones(features.shape[1])
    else:
        features, factors = survey.standard(part.coding)
    axes = class_axes(features, factors, survey.targets, survey.table.weights, penalty)
    return Part(part.coding, (*part.layers, axes))
