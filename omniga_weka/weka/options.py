"""Builds a Weka classifier from its class name and options, refusing what Weka would ignore."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from omniga_weka.core.errors import WekaError
from omniga_weka.weka.jvm import java, translated_errors

# Weka accepts values beyond these, then stops pruning or gives every class zero probability.
_SOUND_RANGES = {
    "weka.classifiers.trees.J48": {"-C": (0, 0.5)},
    "weka.classifiers.trees.RandomForest": {"-I": (1, math.inf)},
}


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _numeric_options(options: Sequence[str]) -> dict[tuple[int, str], float]:
    """Values by flag and by depth, since options after `--` belong to an inner classifier."""
    found, depth = {}, 0
    for flag, value in pairwise(options):
        depth += flag == "--"
        if flag.startswith("-") and (number := _number(value)) is not None:
            found[depth, flag] = number
    return found


@translated_errors()
def new_classifier(classname: str, options: Sequence[str]) -> Any:
    try:
        kind = java(classname) if classname.startswith("weka.classifiers.") else None
    except TypeError:
        kind = None
    if kind is None or not issubclass(kind, java("weka.classifiers.Classifier")):
        raise WekaError(
            f"Weka 3.6 has no classifier {classname!r}. Give a full class name, such as "
            "weka.classifiers.trees.J48."
        )
    try:
        with translated_errors():
            # Unlike setOptions, forName refuses unknown options.
            model = kind.forName(classname, java("java.lang.String")[:](list(options)))
    except WekaError as error:
        raise WekaError(f"{classname} refuses the options {' '.join(options)!r}: {error}") from None
    taken = _numeric_options([str(option) for option in model.getOptions()])
    for (depth, flag), asked in _numeric_options(options).items():
        low, high = _SOUND_RANGES.get(classname, {}).get(flag, (-math.inf, math.inf))
        if not low <= asked <= high:
            raise WekaError(f"{classname} needs {flag} between {low} and {high}, not {asked:g}.")
        used = taken.get((depth, flag), asked)
        # The slack is for options that Weka holds as floats.
        if abs(used - asked) > 1e-6 * abs(asked):
            raise WekaError(
                f"{classname} would ignore {flag} {asked:g} and use {used:g}. Give a value in the "
                "option's range."
            )
    return model


def check_classifiers(choices: Sequence[tuple[str, Sequence[str]]]) -> None:
    for classname, options in choices:
        new_classifier(classname, options)


@translated_errors()
def split_options(text: str) -> tuple[str, ...]:
    return tuple(str(option) for option in java("weka.core.Utils").splitOptions(text))
