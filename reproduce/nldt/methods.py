"""The five classifiers, each with its measure of complexity."""

import contextlib
import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import omniga_weka

# The paper leaves GAM out at 500 features.
GAM_MAX_FEATURES = 499
_GAM_SPLINES = (5, 10)


@dataclass(frozen=True)
class Fitted:
    predict: Callable[[Any], Any]
    complexity: float
    rules: int = 1


# Called with the training values, their classes and a seed.
Method: TypeAlias = Callable[[Any, Any, int], Fitted]


def _nldt(values: Any, classes: Any, seed: int) -> Fitted:
    tree = omniga_weka.NLDTClassifier(balance=False, random_state=seed).fit(values, classes)
    return Fitted(tree.predict, tree.n_exponents_, tree.n_rules_)


def _cart(values: Any, classes: Any, seed: int) -> Fitted:
    tree = DecisionTreeClassifier(min_samples_split=10, random_state=seed).fit(values, classes)
    splits = int(tree.get_n_leaves()) - 1
    return Fitted(tree.predict, splits, splits)


def _svm(values: Any, classes: Any, seed: int) -> Fitted:
    machine = SVC(C=1000).fit(values, classes)
    return Fitted(machine.predict, len(machine.support_))


def _gam(values: Any, classes: Any, seed: int) -> Fitted:
    # On separable classes pygam overflows, and prints that it has not converged.
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        fits = [_stable_gam(values, classes, splines) for splines in _GAM_SPLINES]
    best = min(fits, key=lambda fit: fit.statistics_["AIC"])

    def predict(rows: Any) -> Any:
        # pygam's probability overflows to NaN where it should be 1.
        with np.errstate(over="ignore", invalid="ignore"):
            return np.nan_to_num(best.predict_proba(rows), nan=1) > 0.5

    return Fitted(predict, best.statistics_["edof"])


def _stable_gam(values: Any, classes: Any, splines: int) -> Any:
    """The paper's smoothing, and also a ridge where separable classes make the fit diverge."""
    from pygam import LogisticGAM, s
    from pygam.terms import TermList
    from pygam.utils import OptimizationError

    def fit(*penalties: str) -> Any:
        terms = [
            s(column, n_splines=splines, lam=0.6, penalties=list(penalties))
            for column in range(values.shape[1])
        ]
        return LogisticGAM(TermList(*terms)).fit(values, classes)

    try:
        return fit("derivative")
    except OptimizationError:
        return fit("derivative", "l2")


def _gp(values: Any, classes: Any, seed: int) -> Fitted:
    from gplearn.genetic import SymbolicClassifier

    search = SymbolicClassifier(parsimony_coefficient=0.001, random_state=seed).fit(values, classes)
    # Every operator takes two arguments, so half of the nodes, rounded down, are internal.
    return Fitted(search.predict, search.run_details_["best_length"][-1] // 2)


def _standardised(method: Method) -> Method:
    """NLDT fills and scales its own input, so the others get the same service."""

    def fit(values: Any, classes: Any, seed: int) -> Fitted:
        prepare = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
        fitted = method(prepare.fit_transform(values), classes, seed)
        return Fitted(
            lambda rows: fitted.predict(prepare.transform(rows)), fitted.complexity, fitted.rules
        )

    return fit


METHODS: dict[str, Method] = {
    "CART": _standardised(_cart),
    "SVM": _standardised(_svm),
    "GAM": _standardised(_gam),
    "GP": _standardised(_gp),
    "NLDT": _nldt,
}
