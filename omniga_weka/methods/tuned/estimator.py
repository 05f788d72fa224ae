"""The paper's grid-searched baselines as a scikit-learn classifier."""

import shlex
from os import PathLike
from pathlib import Path
from typing import Any

from omniga_weka.core.fitted import About
from omniga_weka.core.table import Table
from omniga_weka.engine.engine import Engine, Resources
from omniga_weka.methods.base import TableClassifier
from omniga_weka.methods.omniga.settings import SettingsSource, load_settings
from omniga_weka.methods.omniga.training import check_task
from omniga_weka.methods.tuned.model import TunedModel
from omniga_weka.methods.tuned.search import tune
from omniga_weka.methods.weka.names import plain_name


class TunedWekaClassifier(TableClassifier):
    """One of the paper's four learners, with the options that do best on a validation set.

    With the same `random_state`, it has the validation rows and the scaling of
    `OmniGAClassifier(protocol="paper")`, whose other parameters it shares.

    Parameters
    ----------
    learner : {"RandomForest", "MultilayerPerceptron", "Logistic", "J48"}
        Or any other learner that `settings` adds to the paper's protocol.
    tune_threshold : bool
        With two classes, also choose the decision threshold on the validation set.
    sensitivity, specificity, threshold : float, optional
        With two classes, one of these sets the operating point: see `TableClassifier`.

    Attributes
    ----------
    options_ : str
        The Weka options that won.
    validation_score_ : float
        Their score, which chose them and so overstates their performance.
    """

    method = "tuned"
    model_type = TunedModel
    model_: TunedModel

    def __init__(
        self,
        learner: str = "RandomForest",
        *,
        metric: str = "f1",
        positive: Any = None,
        sensitivity: float | None = None,
        specificity: float | None = None,
        threshold: float | None = None,
        tune_threshold: bool = False,
        settings: SettingsSource = None,
        cache: str | PathLike[str] | None = None,
        reuse: bool = True,
        n_jobs: int | None = -1,
        random_state: Any = 0,
    ) -> None:
        self.learner = learner
        self.metric = metric
        self.positive = positive
        self.sensitivity = sensitivity
        self.specificity = specificity
        self.threshold = threshold
        self.tune_threshold = tune_threshold
        self.settings = settings
        self.cache = cache
        self.reuse = reuse
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def options_(self) -> str:
        return shlex.join(self.model_.options)

    @property
    def validation_score_(self) -> float:
        return self.model_.validation_score

    def about(self, model: TunedModel) -> About:
        account = (
            f"Weka's {model.classname} ({plain_name(model.classname, model.options)}), with the"
            " options that did best on a validation set drawn from the training data"
        )
        return About(account, threshold=model.threshold)

    def fit_table(self, table: Table, seed: int) -> TunedModel:
        check_task(table, self.metric)
        settings = load_settings("paper", self.settings, len(table), problems=1)
        cache = None if self.cache is None else Path(self.cache)
        with Engine(Resources(self.worker_count(), None, cache, self.reuse)) as engine:
            choices = (self.learner, self.metric, settings, seed, self.tune_threshold)
            return engine.run(tune(engine, table, *choices))
