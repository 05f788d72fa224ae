"""Each feature's contribution to each row's probability: Shapley values, by the shap library."""

from typing import Any

import numpy as np
from numpy.random import RandomState

from omniga_weka.assess.importance import SCREENING_ROWS, evenly, influential, predict_all
from omniga_weka.core.coding.frames import as_frame
from omniga_weka.core.errors import InputError, ResourceError
from omniga_weka.core.fitted import Fitted, fitted_of
from omniga_weka.core.model import Progress
from omniga_weka.core.names import match
from omniga_weka.core.notices import warn
from omniga_weka.core.table import Floats, Ints

_BACKGROUND_ROWS = 32
_BACKGROUND_CANDIDATES = 2000
_FEW_ROWS = 20
_MOST_FEATURES = 100
# Each row's features are added in random orders and taken away again, for about this many steps.
_STEPS = 120


def explain(
    estimator: Any, X: Any, background: Any = None, *, progress: Progress = lambda done, total: None
) -> Any:
    """A `shap.Explanation` of each row of `X`, whose base value and values sum to its probability.

    With two classes it explains the positive one. With more it has a last axis of labels, as in
    `explanation[:, :, "setosa"]`. Of over 100 features, the most influential are explained one by
    one and the rest together.

    Parameters
    ----------
    estimator : any fitted classifier of this package, or its `fitted_`
    X : rows, as `predict` takes them
    background : rows, optional
        What a row is compared with, such as the training cohort. By default `X` itself.
    progress : callable, optional
        Called with the rows done and the rows in all.
    """
    try:
        import shap
    except ImportError as error:
        raise ResourceError("explaining needs the shap library: pip install shap") from error
    fitted = fitted_of(estimator)
    values, random, schema = fitted.encode(X), RandomState(fitted.seed), fitted.schema
    typical = _typical(fitted, values if background is None else fitted.encode(background), random)
    screened = np.vstack([random.permutation(each)[:SCREENING_ROWS] for each in (typical, values)])
    single = influential(fitted.predict, screened, _MOST_FEATURES, random)
    player_of = np.full(values.shape[1], len(single))
    player_of[single] = np.arange(len(single))
    pool = np.vstack([typical, values])
    sources, columns = _sources(pool, player_of), np.arange(values.shape[1])

    def probabilities(mixed: Floats) -> Floats:
        parts = np.array_split(mixed.astype(np.int64), -(-len(mixed) // _BACKGROUND_ROWS))
        rows = (pool[part[:, player_of], columns] for part in parts)
        return np.vstack([each.probabilities for each in predict_all(fitted.predict, rows)])

    users_state, found = np.random.get_state(), []  # shap seeds NumPy's global generator.
    try:
        explainer = shap.PermutationExplainer(probabilities, sources[: len(typical)])
        steps = max(_STEPS, 2 * sources.shape[1] + 1)
        for done, row in enumerate(sources[len(typical) :], 1):
            np.random.seed(fitted.seed)  # So a row's place in the file does not matter.
            found.append(explainer(row[np.newaxis], max_evals=steps, silent=True))
            progress(done, len(values))
    finally:
        np.random.set_state(users_state)

    names, data = [schema.columns[at].name for at in single], values[:, single]
    shown = _as_given(fitted, X, names, data)
    if rest := values.shape[1] - len(single):
        names.append(f"{rest} other features")
        data, shown = (np.column_stack([x, np.full(len(x), np.nan)]) for x in (data, shown))
    labels = schema.positive if len(schema.labels) == 2 else slice(None)
    return shap.Explanation(
        np.vstack([each.values for each in found])[..., labels],
        np.vstack([each.base_values for each in found])[..., labels],
        data,
        shown,
        feature_names=names,
        output_names=None if len(schema.labels) == 2 else list(schema.labels),
    )


def _typical(fitted: Fitted, rows: Floats, random: RandomState) -> Floats:
    """A few rows, spread evenly over the predictions so that their mean is near that of all."""
    if len(rows) < _FEW_ROWS:
        advice = "give a cohort as --background (in Python, background)"
        if len(rows) < 2:
            raise InputError(f"one row has nothing to be compared with; {advice}")
        warn(f"each row is compared with only {len(rows)} rows; {advice}")
    if len(rows) <= _BACKGROUND_ROWS:
        return rows
    rows = rows[random.permutation(len(rows))[:_BACKGROUND_CANDIDATES]]
    scores = fitted.predict(rows).probabilities
    order = np.lexsort([scores.max(axis=1), scores.argmax(axis=1)])
    return rows[evenly(order, _BACKGROUND_ROWS)]


def _sources(pool: Floats, player_of: Ints) -> Floats:
    """For each row and player (a feature, or all the rest), the first row with the same cells.

    shap mixes these numbers in place of the cells. It would take close values for equal ones.
    """
    found = []
    for player in range(player_of.max() + 1):
        cells = np.nan_to_num(pool[:, player_of == player], nan=np.inf)
        _, first, kind = np.unique(cells, axis=0, return_index=True, return_inverse=True)
        found.append(first[kind.ravel()])
    return np.column_stack(found).astype(np.float64)


def _as_given(fitted: Fitted, X: Any, names: list[str], coded: Floats) -> np.ndarray:
    """The user's own cells, for plots to print."""
    rows, shown = as_frame(X), coded.astype(object)
    known = list(rows.frame.columns) if rows.named and fitted.layout.named else fitted.layout.names
    for at, place in enumerate(match(names, known)):
        if place is not None:
            shown[:, at] = rows.frame.iloc[:, place].to_numpy(object, na_value=np.nan)
    return shown
