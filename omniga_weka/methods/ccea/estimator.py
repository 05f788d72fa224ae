"""CCEA as a scikit-learn classifier."""

import copy
from numbers import Real
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from omniga_weka.core.errors import InputError
from omniga_weka.core.fitted import About
from omniga_weka.core.model import Progress
from omniga_weka.core.names import spell
from omniga_weka.core.operating_point import Aim, aim_of
from omniga_weka.core.table import Floats, Schema, Table
from omniga_weka.methods.base import TableClassifier
from omniga_weka.methods.ccea.model import CCEAModel, RuleSet
from omniga_weka.methods.ccea.settings import Settings
from omniga_weka.methods.ccea.training import train

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEAST_DEFAULT_POPULATION = 100
_ARCHIVE_COLUMNS = {
    "label": str,
    "clause": str,
    "order": int,
    "accuracy": float,
    "coverage": float,
    "log10_P": float,
    "in_model": bool,
}


def _default_population(schema: Schema) -> int:
    return max(len(schema.columns), _LEAST_DEFAULT_POPULATION)


class CCEAClassifier(TableClassifier):
    """Evolves conjunctive clauses that go with a class, and predicts with an OR of some of them.

    Parameters
    ----------
    population : int, optional
        Clauses in each of the five age layers. By default the feature count, and at least 100.
    generations : int
        Generations of each stage.
    max_order : int
        The most tests in a clause.
    bin_size : int
        Clauses that the archive keeps of each order.
    sensitivity : {"conditional", "fitness", None} or float
        What each test of an archived clause must do: enrich the rows that pass the other tests,
        improve the clause's fitness, or nothing. A number sets the operating point instead, as in
        every other classifier, and the test is then "conditional".
    max_clauses : int
        The most clauses in a disjunction.
    parsimony : float
        Scales what each test adds to a disjunction's log10 P. With 0 the lowest P wins.
    permutations : int
        Searches on shuffled labels. With 0, nothing is tested or called significant.
    level : float
        The chance that anything is called significant if no feature goes with the class.
    positive : label, optional
        Of two labels, the one that the clauses describe. Of more, each gets its own clauses.
    specificity, threshold : float, optional
        With two classes, one of these sets the operating point: see `TableClassifier`.
    n_jobs : int, optional
        Processes for the permutations. They do not change the result.
    random_state : int
        The seed.
    progress : callable, optional
        Called with the steps done and the steps in all.

    Examples
    --------
    >>> X = pd.DataFrame({"a": list("xxyy") * 20, "b": list("uvuv") * 20})
    >>> model = CCEAClassifier(positive="ill").fit(X, ["well", "ill", "ill", "well"] * 20)
    >>> sorted(model.archive_.clause)
    ['a = x AND b = v', 'a = y AND b = u']
    """

    method = "ccea"
    model_type = CCEAModel

    def __init__(
        self,
        *,
        population: int | None = None,
        generations: int = 100,
        max_order: int = 6,
        bin_size: int = 50,
        sensitivity: str | float | None = "conditional",
        max_clauses: int = 20,
        parsimony: float = 1.0,
        permutations: int = 0,
        level: float = 0.05,
        positive: Any = None,
        specificity: float | None = None,
        threshold: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        progress: Progress | None = None,
    ) -> None:
        self.population = population
        self.generations = generations
        self.max_order = max_order
        self.bin_size = bin_size
        self.sensitivity = sensitivity
        self.max_clauses = max_clauses
        self.parsimony = parsimony
        self.permutations = permutations
        self.level = level
        self.positive = positive
        self.specificity = specificity
        self.threshold = threshold
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress

    def fit_table(self, table: Table, seed: int) -> CCEAModel:
        searcher = copy.copy(self)
        if isinstance(self.sensitivity, Real):
            searcher.sensitivity = "conditional"
        settings = searcher.settings_as(Settings, population=_default_population(table.schema))
        return train(table, settings, seed, self.worker_count(), self.progress)

    def aim(self, schema: Schema) -> Aim | None:
        share = self.sensitivity if isinstance(self.sensitivity, Real) else None
        return aim_of(
            {"sensitivity": share, "specificity": self.specificity, "threshold": self.threshold},
            schema,
        )

    def about(self, model: CCEAModel) -> About:
        account = "a set of if-then rules, found by a conjunctive clause evolutionary algorithm"
        return About(account, {"population": _default_population(model.schema)})

    def _trained(self) -> CCEAModel:
        check_is_fitted(self)
        return cast(CCEAModel, self.model_)

    @property
    def n_evaluations_(self) -> int:
        """Clauses and disjunctions that the search scored, apart from those of permutations."""
        return self._trained().evaluations

    @property
    def archive_(self) -> pd.DataFrame:
        """The archived clauses, by label and then fittest first.

        `in_model` marks those of the disjunction. After a permutation test there are also
        `p_value`, which allows for the whole search, and `significant`.
        """
        model = self._trained()
        rows = [
            (
                model.schema.labels[rule_set.label],
                clause.text(model.schema),
                len(clause.conditions),
                clause.hits / clause.matches,
                clause.hits / clause.targets,
                clause.log10_p,
                place in rule_set.chosen,
            )
            for rule_set in model.rule_sets
            for place, clause in enumerate(rule_set.archive)
        ]
        archive = pd.DataFrame(rows, columns=list(_ARCHIVE_COLUMNS)).astype(_ARCHIVE_COLUMNS)
        if model.test is not None:
            archive["p_value"] = archive["log10_P"].map(model.test.p_value).astype(float)
            archive["significant"] = archive["log10_P"].map(model.test.is_significant).astype(bool)
        return archive

    def importance(self, share: float = 0.5, rows: float = 0.5) -> pd.DataFrame:
        """The features that each label's archive uses, the most used first.

        A feature is `important` if, for more than the fraction `rows` of the label's training rows,
        at least `share` (a multiple of 0.05) of the clauses that match the row use it. The column
        `rows` gives that fraction.
        """
        model = self._trained()
        ranked = [each.ranking(model.schema, share, rows) for each in model.rule_sets]
        return pd.concat(ranked, ignore_index=True)

    def plot_importance(
        self, X: Any = None, y: Any = None, *, share: float = 0.5, rows: float = 0.5, top: int = 20
    ) -> "Figure":
        """A Matplotlib heat map of the `top` features of `importance(share, rows)`.

        With `X` and `y`, a column of the map is one of their rows. A model keeps no rows, so
        without them each line shows that feature's training shares, sorted.
        """
        from omniga_weka.render.heat_map import draw  # Matplotlib is slow to import.

        if (X is None) != (y is None):
            raise InputError("plot_importance needs both X and y, or neither")
        model = self._trained()
        panels = [
            each.panel(
                model.schema, share, rows, top, None if X is None else self._rows_of(each, X, y)
            )
            for each in model.rule_sets
        ]
        return draw(panels) if X is None else draw(panels, "similar rows side by side")

    def _rows_of(self, rule_set: RuleSet, X: Any, y: Any) -> Floats:
        values, label = self.fitted_.encode(X, unused=True), self.schema_.labels[rule_set.label]
        wanted = np.array([spell(given) == label for given in np.ravel(y)], dtype=bool)
        if len(wanted) != len(values) or not wanted.any():
            raise InputError(f"y must give a label for each row of X, and include {label!r}")
        return np.asarray(values[wanted])
