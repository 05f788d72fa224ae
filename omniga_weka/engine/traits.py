"""Whether a Weka classifier ignores weights or keeps values of its rows, asked once of a worker."""

from functools import cache

from omniga_weka.core.notices import warn
from omniga_weka.core.table import Floats
from omniga_weka.engine.pool import call
from omniga_weka.weka import probes


@cache
def keeps_values(classname: str, options: tuple[str, ...]) -> bool:
    return call(probes.keeps_values, classname, options)


@cache
def _ignoring_weights(classname: str, options: tuple[str, ...]) -> list[str]:
    return call(probes.ignoring_weights, classname, options)


def warn_of_ignored_weights(classname: str, options: tuple[str, ...], weights: Floats) -> None:
    if weights.min() < weights.max() and (names := _ignoring_weights(classname, options)):
        warn(
            f"row weights are ignored by {' and '.join(names)}; to have them count, choose another "
            "classifier, or put this one inside weka.classifiers.meta.Bagging"
        )
