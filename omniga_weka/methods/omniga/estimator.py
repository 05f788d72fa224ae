"""OmniGA as a scikit-learn classifier."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from omniga_weka.core.fitted import About
from omniga_weka.core.model import Progress
from omniga_weka.core.table import Floats, Table
from omniga_weka.engine.engine import Engine, Resources
from omniga_weka.methods.base import TableClassifier
from omniga_weka.methods.omniga.blend import BlendModel
from omniga_weka.methods.omniga.ensemble_model import EnsembleModel
from omniga_weka.methods.omniga.model import OmniGAModel
from omniga_weka.methods.omniga.scorecard import ReadableModel
from omniga_weka.methods.omniga.settings import SettingsSource
from omniga_weka.methods.omniga.training import Request, train
from omniga_weka.methods.omniga.view import generations_bred


class OmniGAClassifier(TableClassifier):
    """Omnivariate trees of Weka models, evolved by a genetic algorithm.

    The first Ctrl-C makes `fit` return the best model so far, and the second interrupts it.

    Parameters
    ----------
    protocol : {"cv", "paper", "readable"}
        "cv" blends trees by their out-of-fold probabilities. "paper" follows Magana-Mora and Bajic
        (2017), and judges trees on one validation set. "readable" gives one small tree of logistic
        models, which can be worked out by hand.
    metric : {"f1", "accuracy", "precision", "balanced_accuracy", "mcc", "auc"}
        What the decision threshold or the whole search (paper) maximises.
    positive : label, optional
        The positive class. By default the smaller one.
    sensitivity, specificity, threshold : float, optional
        With two classes, one of these sets the operating point: see `TableClassifier`.
    max_terms : int, optional
        The most terms of a readable model, its split included. By default 10.
    population, generations : int, optional
        Trees in a generation, and generations bred after the first. By default they follow
        from the protocol.
    time_limit : float, optional
        Seconds after which the search stops and keeps the best model so far.
    settings : path or dict, optional
        A TOML file, or its content, to lay over the default settings.
    cache : path, optional
        A folder for trained nodes, so that a stopped run resumes. It holds data-derived scores.
    reuse : bool
        False trains every node of every tree afresh: slower, with the same result.
    scheduler : str, optional
        The address of a dask.distributed scheduler to train on.
    stop_at : list, optional
        An earlier model's `search_["stopped_at"]`, to repeat that run exactly.
    keep_finalists : bool
        Under the paper's protocol, also build the models of `finalists_`.
    progress : callable, optional
        Called with the number of trees tried and the number in all.
    n_jobs : int
        Worker processes, with -1 for one a core. It never changes the result.
    random_state : int
        The seed of the splits and of the search.

    Attributes
    ----------
    search_ : dict
        The size of the search, where it stopped, and what it chose.
        Its scores chose the model, so they overstate its performance. `better_than_chance` is
        False if even the out-of-fold scores are at chance, and None under the paper's protocol.
    finalists_ : dict
        With `keep_finalists`, the best model of each combination of add-ons ("none", "smote+dl"
        and so on) and of each scheme ("tree", "vote", "forest"), as fitted classifiers. Saving
        this classifier does not save them.
    work_ : Work
        Nodes asked for and nodes trained, and seconds spent inside Weka. It is not saved.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> OmniGAClassifier(population=3, generations=1).fit(X, y).predict(X[[0, 50, 100]])
    array([0, 1, 2])
    """

    method = "omniga"
    model_: OmniGAModel
    least_class_rows = 2

    def __init__(
        self,
        protocol: str = "cv",
        *,
        metric: str = "f1",
        positive: Any = None,
        sensitivity: float | None = None,
        specificity: float | None = None,
        threshold: float | None = None,
        max_terms: int | None = None,
        population: int | None = None,
        generations: int | None = None,
        time_limit: float | None = None,
        settings: SettingsSource = None,
        cache: str | PathLike[str] | None = None,
        reuse: bool = True,
        scheduler: str | None = None,
        stop_at: Sequence[Any] | None = None,
        keep_finalists: bool = False,
        progress: Progress | None = None,
        n_jobs: int | None = -1,
        random_state: Any = 0,
    ) -> None:
        self.protocol = protocol
        self.metric = metric
        self.positive = positive
        self.sensitivity = sensitivity
        self.specificity = specificity
        self.threshold = threshold
        self.max_terms = max_terms
        self.population = population
        self.generations = generations
        self.time_limit = time_limit
        self.settings = settings
        self.cache = cache
        self.reuse = reuse
        self.scheduler = scheduler
        self.stop_at = stop_at
        self.keep_finalists = keep_finalists
        self.progress = progress
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def search_(self) -> dict[str, Any]:
        return self.model_.search

    @property
    def finalists_(self) -> dict[str, Self]:
        finalists = getattr(self, "_finalists", {}).items()
        return {
            name: copy.copy(self).adopt(replace(self.fitted_, model=model, operating_point=None))
            for name, model in finalists
        }

    def type_of(self, saved: Mapping[str, Any]) -> type[OmniGAModel]:
        return (
            ReadableModel
            if "scorecard" in saved
            else BlendModel
            if "blend" in saved
            else EnsembleModel
        )

    def about(self, model: OmniGAModel) -> About:
        search = model.search
        size: dict[str, int] = {
            name: search[name]
            for name in ("population", "generations", "max_terms")
            if name in search
        }
        within = (
            "a validation set drawn from"
            if search["protocol"] == "paper"
            else "cross-validation within"
        )
        bred = generations_bred(search)
        choice = (
            f"A genetic algorithm (after Magana-Mora and Bajic, 2017) with a population of"
            f" {size['population']} made the choice over {bred + 1} generations"
            if bred
            else f"The choice was made among {size['population']} candidates, with no breeding"
        )
        account = f"{model.account}. {choice}, by {within} the training data"
        return About(account, size, model.threshold)

    def out_of_fold(self, table: Table, seed: int) -> Floats:
        """The search's own, which the fitted estimator does not keep."""
        own: Floats | None = self.__dict__.pop("_out_of_fold", None)
        return super().out_of_fold(table, seed) if own is None else own

    def tunes_threshold(self) -> bool:
        return self.protocol != "paper"

    def fit_table(self, table: Table, seed: int) -> OmniGAModel:
        request = Request(
            self.protocol,
            self.metric,
            seed,
            self.settings,
            self.population,
            self.generations,
            self.max_terms,
            self.stop_at,
            self.time_limit,
            self.progress,
            self.keep_finalists,
        )
        cache = None if self.cache is None else Path(self.cache)
        with Engine(Resources(self.worker_count(), self.scheduler, cache, self.reuse)) as engine:
            result = train(table, request, engine)
        self.work_, self._finalists = engine.work, result.finalists
        if self.sensitivity is not None or self.specificity is not None:
            self._out_of_fold = result.out_of_fold
        return result.model
