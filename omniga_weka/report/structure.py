"""Each kind of model as boxes and branches, which one template draws."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from omniga_weka.ccea.model import CCEAModel, RuleSet
from omniga_weka.data.model import Model
from omniga_weka.data.table import Schema
from omniga_weka.engine.single import WekaModel
from omniga_weka.nldt import text as nldt_text
from omniga_weka.nldt import tree as nldt_tree
from omniga_weka.nldt.model import NLDTModel
from omniga_weka.omniga import text
from omniga_weka.omniga.baselines import TunedModel
from omniga_weka.omniga.ensemble import Ensemble
from omniga_weka.omniga.model import OmniGAModel
from omniga_weka.omniga.preparation import Preparation
from omniga_weka.omniga.tree import Node

# Others may not be so discreet: SMO prints its support vectors, and NNge its exemplars.
_PRINT_NO_ROWS = ("J48", "Logistic", "MultilayerPerceptron", "NaiveBayes", "RandomForest")


@dataclass(frozen=True)
class Box:
    """`kind` is "node", "formula", "leaf" or "positive". Each branch has a test and a box."""

    kind: str
    title: str
    options: str = ""
    facts: str = ""
    branches: Sequence[tuple[str, "Box"]] = ()

    @property
    def leaves(self) -> int:
        return sum(box.leaves for _, box in self.branches) or 1


@dataclass(frozen=True)
class Drawing:
    title: str
    root: Box


@dataclass(frozen=True)
class Part:
    """What answers one question: the whole model, or one class against the rest.

    `rules` are a clause, its accuracy, coverage, log10 P and significance.
    """

    title: str = ""
    summary: str = ""
    drawings: Sequence[Drawing] = ()
    other_folds: Sequence[Drawing] = ()
    rules: Sequence[tuple[str, float, float, float, bool | None]] = ()
    notes: Sequence[str] = ()
    listing: str = ""


def structure_of(model: Model, every_fold: bool) -> list[Part]:
    if isinstance(model, OmniGAModel):
        problems = zip(model.ensembles, model.schema.two_class_schemas(), strict=True)
        several = len(model.ensembles) > 1
        return [_ensemble(each, schema, several, every_fold) for each, schema in problems]
    if isinstance(model, NLDTModel):
        return [_nldt(model)]
    if isinstance(model, CCEAModel):
        return [*(_rule_set(each, model) for each in model.rule_sets), _ccea_notes(model)]
    assert isinstance(model, WekaModel | TunedModel)
    return [_single(model)]


def _single(model: WekaModel | TunedModel) -> Part:
    inner = model.winner if isinstance(model, TunedModel) else model
    if inner.classname.rpartition(".")[2] in _PRINT_NO_ROWS:
        return Part(listing=model.describe())
    box = Box("node", inner.classname, shlex.join(inner.options))
    notes = ["Weka's own description is left out, since it may quote training rows."]
    if isinstance(model, TunedModel) and model.threshold is not None:
        notes.append(f"The threshold for the positive class is {model.threshold:g}.")
    return Part(drawings=[Drawing("", box)], notes=notes)


def _ensemble(ensemble: Ensemble, schema: Schema, several: bool, every_fold: bool) -> Part:
    blended, folds = ensemble.scheme == "blend", range(len(ensemble.preparations))
    total = sum(member.weight for member in ensemble.members)

    def drawings(fold: int) -> Iterator[Drawing]:
        for number, member in enumerate(ensemble.members, 1):
            title = f"Tree {number}" + (f", fold {fold + 1}" if fold else "")
            title += f", weight {member.weight / total:.0%}" if blended else ""
            root = _omniga_box(member.trees[fold], schema, ensemble.preparations[fold], not blended)
            yield Drawing(title, root)

    first = list(drawings(0))
    if ensemble.forest:
        over_trees = _omniga_box(ensemble.forest, schema, ensemble.preparations[0], False)
        first.insert(0, Drawing("Over the trees", over_trees))
    kept, offered = len(ensemble.preparations[0].columns), len(schema.columns)
    selection = f" The nodes see the {kept:,} of {offered:,} features with the best gain ratio."
    return Part(
        title=f"{schema.labels[1]} against the rest" if several else "",
        summary=text.scheme_in_words(ensemble, schema) + (selection if kept < offered else ""),
        drawings=first,
        other_folds=[each for fold in folds[1:] if every_fold for each in drawings(fold)],
    )


def _omniga_box(node: Node, schema: Schema, preparation: Preparation, labelled: bool) -> Box:
    """Where `labelled`, a side without a child decides the label."""
    ends = [Box("leaf", "the probability above")] * 2
    if labelled:
        ends = [_leaf(schema, label) for label in (schema.positive, 1 - schema.positive)]
    branches = []
    if labelled or any(node.children):
        tests = text.branch_tests(node, schema, preparation)
        branches = [
            (test, _omniga_box(child, schema, preparation, labelled) if child else end)
            for test, child, end in zip(tests, node.children, ends, strict=True)
        ]
    name, _, options = str(node.learner).partition(" ")
    return Box("node", name, options, text.node_facts(node, schema), branches)


def _leaf(schema: Schema, label: int, facts: str = "") -> Box:
    stands_out = len(schema.labels) == 2 and label == schema.positive
    return Box("positive" if stands_out else "leaf", schema.labels[label], facts=facts)


def _nldt(model: NLDTModel) -> Part:
    schema = model.schema
    names = [f"z[{nldt_text.subject_of(schema, feature)}]" for feature in model.features]

    def box(node: nldt_tree.Node) -> Box:
        if isinstance(node, nldt_tree.Leaf):
            return _leaf(
                schema, node.label, f"{node.totals[node.label]:.7g} of {sum(node.totals):.7g} rows"
            )
        rows = sum(sum(leaf.totals) for leaf in nldt_tree.leaves_of(node))
        branches = [("yes", box(node.left)), ("no", box(node.right))]
        return Box(
            "formula", nldt_text.condition(node.rule, names), "", f"{rows:.7g} rows", branches
        )

    return Part(
        drawings=[Drawing("", box(model.root))],
        listing=model.describe().rpartition("\n\n")[2] if model.features else "",
    )


def _rule_set(rule_set: RuleSet, model: CCEAModel) -> Part:
    schema = model.schema
    outcome = f"{schema.target} = {schema.labels[rule_set.label]}"
    rules = [
        (
            clause.text(schema),
            clause.hits / clause.matches,
            clause.hits / clause.targets,
            clause.log10_p,
            model.test.is_significant(clause.log10_p) if model.test else None,
        )
        for clause in rule_set.disjunction
    ]
    found = f"{outcome} if any of these holds:"
    return Part(summary=found if rules else f"No rule was found for {outcome}.", rules=rules)


def _ccea_notes(model: CCEAModel) -> Part:
    """What the model's own text says after its last rule: of other rows, and of the archive."""
    rules, _, archive = model.describe().rpartition("\n\n")
    last = rules.splitlines()[-1]
    otherwise = [last] if last.startswith(("ELSE ", "Where ")) else []
    return Part(notes=[*otherwise, archive])
