"""What all our classifiers share: scikit-learn's interface around a Table and a Model."""

import multiprocessing
import os
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Self

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from omniga_weka.data.errors import InputError
from omniga_weka.data.frames import as_rows
from omniga_weka.data.layout import Layout
from omniga_weka.data.leaks import copied_rows
from omniga_weka.data.model import Model, Prediction
from omniga_weka.data.names import find_columns, listing, match, spell
from omniga_weka.data.notices import warn
from omniga_weka.data.scoring import scoring_values
from omniga_weka.data.table import Floats, Schema, Table
from omniga_weka.data.training import Training, labelled_table, prepare
from omniga_weka.engine.versions import versions


class TableClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier of arrays, DataFrames and python-weka-wrapper3 `Instances`.

    A subclass writes `__init__` and `_fit_table`. Only `model_` comes back from a model file, so
    a further fitted attribute that should survive is a property that reads `model_`.

    Attributes
    ----------
    classes_ : ndarray
        The labels as given, sorted. The columns of `predict_proba` follow this order.
    schema_ : Schema
        The features, labels and positive class as the model sees them.
    layout_ : Layout
        All training columns; `layout_.left_out` maps those that are not features to the reason.
    model_ : Model
        The trained model.
    seed_ : int
        The seed that training used.
    versions_ : dict
        The versions of this package, Weka and the libraries that training used.
    """

    _method: ClassVar[str]
    _model_type: ClassVar[type[Model]]

    def _fit_table(self, table: Table) -> Model:
        raise NotImplementedError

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
        X : array, DataFrame or Instances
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
        positive = getattr(self, "positive", None)
        training = prepare(
            X, y, sample_weight, groups, positive=positive, ids=ids, keep=keep, drop=drop
        )
        for note in training.notes:
            warn(note)
        return self._fit_training(training)

    def _fit_training(self, training: Training) -> Self:
        self.seed_ = _draw_seed(getattr(self, "random_state", 0))
        model = self._fit_table(training.table)
        self.versions_ = versions()
        return self._adopt(model, training.table.schema, training.layout, training.classes)

    def _adopt(self, model: Model, schema: Schema, layout: Layout, classes: NDArray[Any]) -> Self:
        self.model_, self.schema_, self.layout_, self.classes_ = model, schema, layout, classes
        self.n_features_in_ = len(layout.names)
        self.__dict__.pop("feature_names_in_", None)
        if layout.named:
            self.feature_names_in_ = np.array(layout.names, dtype=object)
        return self

    def _seed(self) -> int:
        return self.seed_

    def _worker_count(self) -> int:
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

    def _values(self, X: Any) -> Floats:
        """Rows coded as the model's training table was."""
        check_is_fitted(self)
        rows = as_rows(X)
        width = rows.frame.shape[1]
        if not (rows.named and self.layout_.named) and width != self.n_features_in_:
            raise InputError(
                f"X has {width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return scoring_values(rows, self.schema_, self.layout_)

    def _labelled(self, X: Any, y: Any, weights: Any = None, groups: Any = None) -> Table:
        """Rows to evaluate the model on, grouped as the training rows were."""
        values, layout, frame = self._values(X), self.layout_, as_rows(X).frame
        if isinstance(groups, str):
            groups = frame[find_columns(groups, list(frame.columns))[0]]
        elif groups is None and layout.group:
            (place,) = match([layout.group], list(frame.columns))
            groups = None if place is None else frame.iloc[:, place]
        table = labelled_table(self.schema_, values, y, weights, layout.missing, groups)
        return replace(table, groups=copied_rows(table)) if layout.copies_grouped else table

    def _predict_values(self, values: Floats) -> Prediction:
        return self.model_.predict(values)

    def _prediction(self, X: Any) -> Prediction:
        """Probabilities and choices from one pass over the rows, in the order of `classes_`."""
        prediction = self._predict_values(self._values(X))
        order = [self.schema_.labels.index(spell(label)) for label in self.classes_]
        return Prediction(prediction.probabilities[:, order], np.argsort(order)[prediction.classes])

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's label. Named columns are matched by name, and extra ones are ignored."""
        chosen = self._prediction(X).classes
        return np.asarray(self.classes_[chosen])

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability for each of `classes_`."""
        return self._prediction(X).probabilities

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file that `omniga_weka.load` and the command line open."""
        from omniga_weka.estimators.storage import save

        check_is_fitted(self)
        save(self, path)

    def __str__(self) -> str:
        if not self.__sklearn_is_fitted__():
            return repr(self)
        schema = self.schema_
        heading = (
            f"{type(self).__name__} for {schema.target!r}: {listing(schema.labels, 20)} "
            f"(positive class {schema.labels[schema.positive]!r})"
        )
        return f"{heading}\n{self.model_.describe()}"

    def _repr_html_(self) -> str:
        """A notebook shows a fitted model's trees, and scikit-learn's diagram before that."""
        from omniga_weka.report import notebook_html

        fitted = self.__sklearn_is_fitted__()
        return notebook_html(self) if fitted else str(estimator_html_repr(self))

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
