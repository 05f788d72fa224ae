"""The GA's strings, and the trees that they stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

from omniga_weka.engine.tasks import WekaLearner
from omniga_weka.methods.omniga.inputs.recipe import Recipe
from omniga_weka.methods.omniga.learners import Learner, Size

PRUNED = -1
THRESHOLD_LIMIT = 0.65


@dataclass(frozen=True)
class Gene:
    """One node: its type (an index into the learners, or PRUNED), threshold and parameter bits."""

    kind: int
    threshold: float
    bits: int


# Genes in breadth-first order: those of node i's children are at 2i + 1 and 2i + 2.
Genome: TypeAlias = tuple[Gene, ...]


@dataclass(frozen=True)
class Plan:
    """A node to be trained. The first child gets the rows on the positive side."""

    learner: WekaLearner
    threshold: float
    smote: bool
    inherits: bool
    finds_regimes: bool
    ignores_constants: bool
    max_cells: int | None
    children: tuple["Plan | None", ...]
    recipe: Recipe | None = None
    final_learner: WekaLearner | None = None

    def for_all_rows(self) -> "Plan":
        children = tuple(child and child.for_all_rows() for child in self.children)
        return replace(self, learner=self.final_learner or self.learner, children=children)

    @cached_property
    def size(self) -> int:
        return 1 + sum(child.size for child in self.children if child)


@dataclass(frozen=True)
class Encoding:
    """How strings are read. Add-ons are either fixed for a search, or each a bit of every gene.

    With a `recipe`, which holds the search's limits, a gene also says what its node sees.
    """

    learners: tuple[Learner, ...]
    depth: int
    size: Size
    fixed_addons: tuple[str, ...] = ()
    gene_addons: tuple[str, ...] = ()
    recipe: Recipe | None = None

    @property
    def length(self) -> int:
        return (1 << self.depth) - 1

    @property
    def bit_count(self) -> int:
        return len(self.gene_addons) + max(learner.bit_count for learner in self.learners)

    def decode(self, genome: Genome, position: int = 0) -> Plan:
        gene = genome[position]
        learner = self.learners[gene.kind]
        switched_on = (name for bit, name in enumerate(self.gene_addons) if gene.bits >> bit & 1)
        addons = {*self.fixed_addons, *switched_on}
        children = tuple(
            self.decode(genome, child)
            if child < len(genome) and genome[child].kind != PRUNED
            else None
            for child in (2 * position + 1, 2 * position + 2)
        )
        options, inputs = learner.decode(gene.bits >> len(self.gene_addons), "es" in addons)
        recipe = self.recipe and self.recipe.with_genes(inputs)
        seen = min(self.size.features, recipe.columns) if recipe else self.size.features
        routes_by_score = any(children) and "regimes" not in addons
        size = Size(seen, self.size.classes)
        return Plan(
            learner=learner.fill(options, size),
            threshold=gene.threshold if routes_by_score or not recipe else 0.0,
            smote="smote" in addons,
            inherits="dl" in addons and position > 0,
            finds_regimes="regimes" in addons and any(children),
            ignores_constants=learner.ignores_constants,
            max_cells=learner.max_cells,
            children=children,
            recipe=recipe,
            final_learner=learner.fill_for_all_rows(options, size) if learner.doubled else None,
        )

    def encode(self, nodes: Sequence[Mapping[str, Any]]) -> Genome | None:
        """The string of a tree in the settings, or None if this encoding cannot express it."""
        names = [learner.name for learner in self.learners]
        genes = []
        for node in nodes:
            addons = set(node.get("addons", ()))
            if node["learner"] not in names or not addons <= set(self.gene_addons):
                return None
            kind = names.index(node["learner"])
            bits = self.learners[kind].encode(node) << len(self.gene_addons)
            genes.append(
                Gene(kind, 0.0, bits + sum(1 << self.gene_addons.index(a) for a in addons))
            )
        unused = self.length - len(genes)
        return None if unused < 0 else (*genes, *[Gene(PRUNED, 0.0, 0)] * unused)
