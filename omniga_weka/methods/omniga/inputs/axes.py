"""Directions in a space of features: those that separate the classes, and random ones.

Weka's Logistic takes time in the square of its columns. On the axes it has one column a class,
however wide the table or its expansion.
"""

from typing import Literal

import numpy as np
from numpy.random import RandomState

from omniga_weka.core.arithmetic import product, shortened
from omniga_weka.core.table import Floats
from omniga_weka.methods.omniga.inputs.features import Layer
from omniga_weka.methods.omniga.inputs.ridge import Ridge

_GRADIENT_ROWS, _WHITENING_ROWS = 400, 1000
_PILOT_PENALTY = 0.3
RANDOM_FEATURES = 300


def class_axes(
    features: Floats, factors: Floats, targets: Floats, weights: Floats, penalty: float
) -> Layer:
    """Penalised discriminant axes."""
    ridge = Ridge(features, factors, weights)
    slopes = ridge.slopes(targets, penalty) * factors[:, np.newaxis]
    return _centred(slopes, ridge.means, 0.0, "axis")


def random_layer(
    features: Floats,
    directions: Floats,
    bend: Literal["axis", "hinge", "wave"],
    sharpness: float,
    random: RandomState,
) -> Layer:
    """Along each direction the rows spread by about `sharpness` radians."""
    count = directions.shape[1]
    # Some quick waves among many slow ones fit rough and smooth boundaries alike.
    speeds = sharpness / (4 * np.pi * np.sqrt(0.05 + random.random(count))) if bend == "wave" else 1
    offsets = random.random(count) - 0.5
    weights = _unit_spread(features, directions) * speeds
    return _centred(weights, features.mean(axis=0), offsets * (3 if bend == "hinge" else 1), bend)


def random_directions(
    features: Floats, factors: Floats, whitening: float, random: RandomState
) -> Floats:
    """Where columns move together, nearly all directions follow that one movement.

    Ridge regressions of noise, with `whitening` as their penalty, also follow how they differ.
    """
    if not whitening:
        return _bell((len(factors), RANDOM_FEATURES), random) * factors[:, np.newaxis]
    sample = features[:: -(-len(features) // _WHITENING_ROWS)]
    noise = _bell((len(sample), RANDOM_FEATURES), random)
    return class_axes(sample, factors, noise, np.ones(len(sample)), whitening).weights


def focused(
    features: Floats,
    directions: Floats,
    targets: Floats,
    weights: Floats,
    focus: float,
    random: RandomState,
) -> Floats:
    """With a share `focus` of their variance along the slopes of a first fit to the classes."""
    hinges = random_layer(features, directions, "hinge", 1, random)
    bent = hinges.apply(features)
    axes = class_axes(bent, np.ones(RANDOM_FEATURES), targets, weights, _PILOT_PENALTY).weights
    rows = random.randint(len(features), size=_GRADIENT_ROWS)
    of_class = axes.T[random.randint(axes.shape[1], size=_GRADIENT_ROWS)]
    slopes = product(hinges.weights, ((bent[rows] > 0) * of_class).T)
    mixed = product(slopes, _bell((_GRADIENT_ROWS, RANDOM_FEATURES), random))
    return np.asarray(
        np.sqrt(focus) * _unit_spread(features, mixed)
        + np.sqrt(1 - focus) * _unit_spread(features, directions)
    )


def _bell(shape: tuple[int, int], random: RandomState) -> Floats:
    """NumPy's normal draws take a logarithm, whose last bit depends on the machine."""
    return random.random(shape) - random.random(shape)


def _unit_spread(features: Floats, directions: Floats) -> Floats:
    sums = product(features[:: -(-len(features) // _GRADIENT_ROWS)], directions)
    return np.asarray(directions / np.sqrt(sums.var(axis=0).mean() + 1e-30))


def _centred(
    weights: Floats, means: Floats, offsets: Floats | float, bend: Literal["axis", "hinge", "wave"]
) -> Layer:
    weights = shortened(weights, 4)
    return Layer(weights, shortened(offsets - product(means[np.newaxis], weights)[0]), bend)
