"""What all our classifiers share: scikit-learn's interface around a Table and a Model."""

import json
import multiprocessing
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, Self, TypeVar, get_type_hints

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import check_random_state, estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from omniga_weka.core.coding.training import Training, prepare
from omniga_weka.core.errors import InputError
from omniga_weka.core.fitted import About, Fitted
from omniga_weka.core.model import Model, Prediction, Progress
from omniga_weka.core.names import listing, spell
from omniga_weka.core.operating_point import KINDS, Aim, OperatingPoint, aim_of, threshold_for
from omniga_weka.core.records import checked, to_plain
from omniga_weka.core.splits import cross_validation_rows
from omniga_weka.core.table import Floats, Ints, Schema, Table
from omniga_weka.engine.versions import versions
from omniga_weka.methods import METHODS
from omniga_weka.methods.refitting import cross_fitted, whole_or_nothing
from omniga_weka.render.html import render
from omniga_weka.render.text import as_text

T = TypeVar("T")

# These say where and how a model was trained, never which model came out.
_MACHINE_PARAMETERS = {"cache", "keep_finalists", "n_jobs", "progress", "reuse", "scheduler"}
_THRESHOLD_FOLDS = 5


class TableClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier of arrays, DataFrames and python-weka-wrapper3 `Instances`.

    A method's estimator writes `__init__` and `fit_table`, and names its `method` and `model_type`.
    Only `fitted_` comes back from a model file, so other results are properties that read it.

    With two classes, one of the parameters `sensitivity`, `specificity` and `threshold` sets the
    probability from which a row is positive. The first two set it on `out_of_fold` probabilities.

    Attributes
    ----------
    classes_ : ndarray
        The labels as given, sorted. The columns of `predict_proba` follow this order.
    schema_ : Schema
        The features, labels and positive class as the model sees them.
    layout_ : Layout
        All training columns; `layout_.left_out` maps those that are not features to the reason.
    fitted_ : Fitted
        The model with all of these, which encodes rows, predicts and saves.
    threshold_ : float or None
        The threshold in force, or None if the model chooses its labels in another way.
    seed_ : int
        The seed that training used.
    versions_ : dict
        The versions of this package, Weka and the libraries that training used.
    """

    method: ClassVar[str]
    model_type: type[Model]
    # The least rows of a class that `fit_table` takes.
    least_class_rows = 1
    # Under metadata routing, the groups of the outer folds then reach the inner ones too.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def fit_table(self, table: Table, seed: int) -> Model:
        raise NotImplementedError

    def type_of(self, saved: Mapping[str, Any]) -> type[Model]:
        """The class of a model whose saved fields these are."""
        return self.model_type

    def about(self, model: Any) -> About:
        return About()

    def aim(self, schema: Schema) -> Aim | None:
        """The operating point that the parameters ask for."""
        return aim_of({kind: getattr(self, kind, None) for kind in KINDS}, schema)

    def out_of_fold(self, table: Table, seed: int) -> Floats:
        """Each row's probabilities, from a model that did not see it: a column a label.

        `fit` calls it right after `fit_table`, so a search that has them can return its own.
        """
        progress = getattr(self, "progress", None) or (lambda done, total: None)
        folds = cross_validation_rows(table, _THRESHOLD_FOLDS, seed)
        return self.cross_fit(table, folds, seed, progress)

    def cross_fit(self, table: Table, folds: list[Ints], seed: int, progress: Progress) -> Floats:
        return cross_fitted(
            partial(self.refit, seed), table, folds, self.least_class_rows, progress
        )

    def refit(self, seed: int, table: Table, new: Floats, progress: Progress) -> Floats:
        """The probabilities of `new` rows, from a copy that is trained on `table`."""
        with whole_or_nothing():
            model: Model = clone(self).watched(progress).fit_table(table, seed)
        return model.predict_on(self.worker_count(), new).probabilities

    def tunes_threshold(self) -> bool:
        """Whether its labels come from a threshold that is tuned on out-of-fold probabilities."""
        return False

    def watched(self, progress: Progress) -> Self:
        """Report the progress of `fit`, if the method can."""
        if "progress" in self.get_params(deep=False):
            self.set_params(progress=progress)
        return self

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        ids: Iterable[str] = (),
        keep: Iterable[str] = (),
        drop: Iterable[str] = (),
    ) -> Self:
        """Train. Unlabelled rows, and named columns of IDs or dates, are left out with a warning.

        Parameters
        ----------
        X : array, DataFrame, Instances, or what `prepare` made of all these arguments
            Text, categories and booleans are nominal, and NaN is missing.
        y : array or Series
            The labels. `Instances` with a class attribute need none.
        sample_weight : array, optional
            A weight for each row. Rows of weight zero are not used.
        groups : array, column name or False, optional
            Rows of one group stay on one side of every split. By default an ID that repeats is
            the group, or else copies of a row form one. False keeps no rows together.
        ids : column names
            Further columns to leave out.
        keep : column names
            Columns to use although they look like IDs or dates.
        drop : column names
            Columns to leave out that `omniga predict` should not copy to its output.
        """
        training = X
        if not isinstance(X, Training):
            roles: dict[str, Any] = {
                "positive": getattr(self, "positive", None),
                "ids": ids,
                "keep": keep,
            }
            training = prepare(X, y, sample_weight, groups, **roles, drop=drop).announced()
        table, seed, point = training.table, self.draw_seed(), None
        aim = self.aim(table.schema)
        model = self.fit_table(table, seed)
        if aim:
            scores = []
            if aim.kind != "threshold":
                scores.append(self.out_of_fold(table, seed))
                scores.append(model.predict_on(self.worker_count(), table.values).probabilities)
            point = OperatingPoint(aim, threshold_for(aim, table, *scores))
        origin = (self.method, versions(), seed, self.saved_parameters(seed))
        return self.adopt(Fitted(*origin, training.layout, training.classes, model, point))

    def draw_seed(self) -> int:
        return _draw_seed(getattr(self, "random_state", 0))

    def saved_parameters(self, seed: int) -> dict[str, Any]:
        parameters = {
            name: seed if name == "random_state" else value
            for name, value in self.get_params(deep=False).items()
            if name not in _MACHINE_PARAMETERS
        }
        if isinstance(parameters.get("settings"), str | os.PathLike):
            del parameters["settings"]  # A path means nothing on another machine.
        # Strict JSON has no infinity, and an infinite limit is no limit.
        return dict(json.loads(json.dumps(to_plain(parameters)), parse_constant=lambda _: None))

    def adopt(self, fitted: Fitted) -> Self:
        """Become the estimator of an earlier fit."""
        title, about = METHODS[fitted.method].title, self.about(fitted.model)
        self._fitted = replace(fitted, title=title, about=about)
        self.threshold_ = self._fitted.threshold
        self.model_, self.schema_, self.layout_ = fitted.model, fitted.schema, fitted.layout
        self.classes_, self.seed_, self.versions_ = fitted.classes, fitted.seed, fitted.versions
        self.n_features_in_ = len(fitted.layout.names)
        self.__dict__.pop("feature_names_in_", None)
        if fitted.layout.named:
            self.feature_names_in_ = np.array(fitted.layout.names, dtype=object)
        return self

    @property
    def fitted_(self) -> Fitted:
        check_is_fitted(self)
        return replace(self._fitted, workers=self.worker_count())

    def settings_as(self, kind: type[T], **defaults: Any) -> T:
        """The parameters that a dataclass declares, checked against it."""
        given = {name: getattr(self, name) for name in get_type_hints(kind)}
        given |= {name: value for name, value in defaults.items() if given[name] is None}
        return kind(**checked(given, kind))

    def worker_count(self) -> int:
        jobs = getattr(self, "n_jobs", None)
        if jobs is None:
            return 1
        if not isinstance(jobs, Integral) or jobs == 0:
            raise InputError(f"n_jobs must be a whole number other than 0, not {jobs!r}")
        if int(jobs) > 0:
            return int(jobs)
        # Inside another pool's worker, as under GridSearchCV, the cores are already shared out.
        nested = multiprocessing.current_process().name != "MainProcess"
        return 1 if nested else max(1, int(joblib.cpu_count()) + 1 + int(jobs))

    def _prediction(self, X: Any, threshold: float | None = None) -> Prediction:
        """Probabilities and choices from one pass over the rows, in the order of `classes_`."""
        prediction = (fitted := self.fitted_.with_threshold(threshold)).predict(fitted.encode(X))
        order = [self.schema_.labels.index(spell(label)) for label in self.classes_]
        return Prediction(prediction.probabilities[:, order], np.argsort(order)[prediction.classes])

    def predict(self, X: Any, *, threshold: float | None = None) -> NDArray[Any]:
        """Each row's label. Named columns are matched by name, and extra ones are ignored.

        A `threshold` for the positive class's probability replaces the model's, for this call.
        """
        chosen = self._prediction(X, threshold).classes
        return np.asarray(self.classes_[chosen])

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability for each of `classes_`."""
        return self._prediction(X).probabilities

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file that `omniga_weka.load` and the command line open."""
        self.fitted_.save(path)

    def __str__(self) -> str:
        if not self.__sklearn_is_fitted__():
            return repr(self)
        schema = self.schema_
        positive = f" (positive class {schema.labels[schema.positive]!r})"
        heading = f"{type(self).__name__} for {schema.target!r}: {listing(schema.labels, 20)}"
        return f"{heading}{positive * (len(schema.labels) == 2)}\n{as_text(self.fitted_.view())}"

    def _repr_html_(self) -> str:
        """A notebook shows a fitted model's trees, and scikit-learn's diagram before that."""
        if not self.__sklearn_is_fitted__():
            return str(estimator_html_repr(self))
        sections = self.fitted_.view().sections
        return render(
            "notebook.html", name=type(self).__name__, schema=self.schema_, sections=sections
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


def _draw_seed(random_state: Any) -> int:
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31 - 1))
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    raise InputError(
        f"random_state must be a whole number from 0 to 2**32 - 1, not {random_state!r}"
    )
