"""OmniGA as a scikit-learn classifier."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from omniga_weka.core.fitted import About
from omniga_weka.core.model import Progress
from omniga_weka.core.table import Table
from omniga_weka.engine.engine import Engine, Resources
from omniga_weka.methods.base import TableClassifier
from omniga_weka.methods.omniga.model import OmniGAModel
from omniga_weka.methods.omniga.settings import SettingsSource
from omniga_weka.methods.omniga.training import Request, train


class OmniGAClassifier(TableClassifier):
    """Omnivariate trees of Weka models, evolved by a genetic algorithm.

    The first Ctrl-C makes `fit` return the best model so far, and the second interrupts it.

    Parameters
    ----------
    protocol : {"cv", "paper"}
        "cv" judges trees by cross-validation and blends the best. "paper" follows Magana-Mora and
        Bajic (2017), and judges them on one validation set.
    metric : {"f1", "accuracy", "precision", "balanced_accuracy", "mcc", "auc"}
        What the decision threshold (cv) or the whole search (paper) maximises.
    positive : label, optional
        The positive class. By default the smaller one.
    sensitivity, specificity, threshold : float, optional
        With two classes, one of these sets the operating point: see `TableClassifier`.
    population, generations : int, optional
        Trees in a generation, and generations bred after the first. By default they follow
        from the protocol and the number of rows.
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
        The size of the search, where it stopped, and what it chose for each two-class problem.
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
    model_type = OmniGAModel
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

    def about(self, model: OmniGAModel) -> About:
        size = {name: model.search[name] for name in ("population", "generations")}
        first, *others = model.ensembles
        blended = first.scheme == "blend"
        account = (
            f"{'a calibrated blend of' if blended else 'built from'} omnivariate decision trees,"
            " whose nodes are Weka classifiers. A genetic algorithm (after Magana-Mora and Bajic,"
            f" 2017) with a population of {size['population']} chose them over"
            f" {size['generations']} generations, by"
            f" {'cross-validation within' if blended else 'a validation set drawn from'} the"
            " training data"
        )
        return About(account, size, first.threshold if blended and not others else None)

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
            self.stop_at,
            self.time_limit,
            self.progress,
            self.keep_finalists,
        )
        cache = None if self.cache is None else Path(self.cache)
        with Engine(Resources(self.worker_count(), self.scheduler, cache, self.reuse)) as engine:
            model, self._finalists = train(table, request, engine)
        self.work_ = engine.work
        return model
