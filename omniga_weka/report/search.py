"""How each method's search went."""

from dataclasses import dataclass
from typing import Any

from omniga_weka.ccea.model import CCEAModel
from omniga_weka.cli.options import METRIC_NAMES
from omniga_weka.data.model import Model
from omniga_weka.nldt.model import NLDTModel
from omniga_weka.omniga.model import OmniGAModel
from omniga_weka.report.charts import Series

_FACTS = {
    "folds": "Folds",
    "trees_tried": "Trees tried",
    "deeper_trees_tried": "Of those, with several nodes",
    "addons": "Add-ons",
    "crossover": "Crossover",
    "mutation": "Mutation",
}
_NLDT_NODES = 7  # As many as the charts have colours.


@dataclass(frozen=True)
class SearchStory:
    """`facts` has a row for each of `series`, by column heading."""

    summary: str
    measure: str
    series: list[Series]
    facts: list[dict[str, Any]]


def story_of(model: Model) -> SearchStory | None:
    """None if nothing was searched for, or if the model's file does not say how it went."""
    match model:
        case OmniGAModel():
            return _omniga(model)
        case NLDTModel() if model.searches:
            return _nldt(model)
        case CCEAModel() if any(each.clause_progress for each in model.rule_sets):
            return _ccea(model)
    return None


def _nldt(model: NLDTModel) -> SearchStory:
    largest = sorted(model.searches, key=lambda search: -search.rows)[:_NLDT_NODES]
    which = "each" if len(largest) == len(model.searches) else f"the {len(largest)} largest"
    summary = (
        f"Nodes searched before pruning: {len(model.searches)}. The chart shows the impurity that "
        f"the best rule so far leaves at {which}. It can rise when a shorter rule takes the lead."
    )
    series = [Series(f"a rule on {each.rows:,.0f} rows", each.impurities) for each in largest]
    rows = [
        {
            "Generations": len(each.impurities),
            "Exponents": each.exponents[-1],
            "Impurity": f"{each.impurities[-1]:.3f}",
        }
        for each in largest
    ]
    return SearchStory(summary, "Gini impurity", series, rows)


def _ccea(model: CCEAModel) -> SearchStory:
    series = [
        Series(f"{stage} of {model.schema.labels[each.label]}", progress)
        for each in model.rule_sets
        for stage, progress in (
            ("a clause", each.clause_progress),
            ("a disjunction", each.disjunction_progress),
        )
        if progress
    ]
    summary = (
        f"{model.evaluations:,} fitness evaluations. The chart shows the best fitness in each "
        "archive; lower is better. A disjunction's includes the price of its tests."
    )
    rows = [
        {
            "Generations": len(each.values),
            "Generation of the best": each.values.index(each.values[-1]),
        }
        for each in series
    ]
    return SearchStory(summary, "Fitness (log10 P)", series, rows)


def _omniga(model: OmniGAModel) -> SearchStory:
    search = model.search
    if search["protocol"] == "cv":
        sign, measure = -1, "Brier score"
        shown = "the out-of-fold Brier score of the best tree so far; lower is better"
    else:
        sign, measure = 1, f"Validation {METRIC_NAMES[search['metric']]}"
        shown = "the validation score of the best tree so far, in the search that won"
    series = [
        Series(
            schema.labels[schema.positive],
            [None if best is None else sign * best for best in facts["best_by_generation"]],
        )
        for schema, facts in zip(model.schema.two_class_schemas(), search["classes"], strict=True)
    ]
    summary = (
        f"Protocol {search['protocol']}, population {search['population']}, generations "
        f"{search['generations']}{', stopped early' if search['stopped_at'] else ''}. "
        f"The chart shows {shown}."
    )
    rows = [{_FACTS[key]: each[key] for key in _FACTS if key in each} for each in search["classes"]]
    return SearchStory(summary, measure, series, rows)
