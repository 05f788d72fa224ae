"""The scikit-learn face of the nonlinear decision tree."""

from typing import Any, cast

from omniga_weka.core.fitted import About
from omniga_weka.core.model import Progress
from omniga_weka.core.table import Table
from omniga_weka.methods.base import TableClassifier
from omniga_weka.methods.nldt.growth import fit_nldt
from omniga_weka.methods.nldt.model import NLDTModel
from omniga_weka.methods.nldt.rule import count_exponents
from omniga_weka.methods.nldt.settings import Settings
from omniga_weka.methods.nldt.tree import rules_of


class NLDTClassifier(TableClassifier):
    """A decision tree whose few splits are short formulas (Dhebar and Deb). It needs no Java.

    `print(classifier)` shows the rules with the columns' names and scaling.

    Parameters
    ----------
    population : int, optional
        Members of the GA over exponents. By default one a feature, from 30 to 500.
    generations : int
        Most generations of that GA at a node. It stops earlier when it stalls.
    max_depth : int, optional
        By default 5 for two classes, and one more each time that their number doubles.
    impurity : float
        Gini impurity that is low enough. The search looks for the shortest rule that reaches it,
        and a node that has it is not split.
    parsimony : float
        Where no rule reaches `impurity`, each exponent must remove this many times the impurity
        that chance would. 0 ranks such rules by impurity alone, as the authors do.
    prune_tolerance : float
        Training accuracy, as a fraction, that pruning may give up for a smaller tree.
    balance : bool
        Give more weight to a class with under half the rows of the largest, so that the tree
        finds it. False is the paper's criterion, which aims at plain accuracy.
    positive : label, optional
        The class that metrics and reports treat as positive. It does not change the tree.
    sensitivity, specificity, threshold : float, optional
        With two classes, one of these sets the operating point: see `TableClassifier`.
    n_jobs : int, optional
        Threads; -1 means one a core. They help from about 100 features, and never change the tree.
    random_state : int, optional
        The seed.
    progress : callable, optional
        Called after each node with the steps done and the steps in all.

    Attributes
    ----------
    n_rules_ : int
        Splits in the tree.
    n_exponents_ : int
        Non-zero exponents in all rules: the paper's measure of complexity.

    Examples
    --------
    >>> import numpy as np
    >>> sides = np.random.default_rng(0).uniform(1, 2, (400, 2))
    >>> tree = NLDTClassifier().fit(sides, sides.prod(axis=1) > 2)
    >>> tree.n_rules_, tree.n_exponents_
    (1, 2)
    """

    method = "nldt"
    model_type = NLDTModel

    def __init__(
        self,
        *,
        population: int | None = None,
        generations: int = 100,
        max_depth: int | None = None,
        impurity: float = 0.025,
        parsimony: float = 6.0,
        prune_tolerance: float = 0.005,
        balance: bool = True,
        positive: Any = None,
        sensitivity: float | None = None,
        specificity: float | None = None,
        threshold: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        progress: Progress | None = None,
    ) -> None:
        self.population = population
        self.generations = generations
        self.max_depth = max_depth
        self.impurity = impurity
        self.parsimony = parsimony
        self.prune_tolerance = prune_tolerance
        self.balance = balance
        self.positive = positive
        self.sensitivity = sensitivity
        self.specificity = specificity
        self.threshold = threshold
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress

    def fit_table(self, table: Table, seed: int) -> NLDTModel:
        settings = self.settings_as(Settings)
        return fit_nldt(table, settings, seed, self.worker_count(), self.progress)

    def about(self, model: NLDTModel) -> About:
        account = "a nonlinear decision tree (Dhebar and Deb), whose splits are short formulas"
        depth = NLDTClassifier().settings_as(Settings).depth_for(len(model.schema.labels))
        return About(account, {"max_depth": depth, "population": "one a feature, from 30 to 500"})

    @property
    def n_rules_(self) -> int:
        return len(self._rule_sizes())

    @property
    def n_exponents_(self) -> int:
        return sum(self._rule_sizes())

    def _rule_sizes(self) -> list[int]:
        return [count_exponents(rule.terms) for rule in rules_of(cast(NLDTModel, self.model_).root)]
