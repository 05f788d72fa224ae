"""The portable arithmetic is right, and does not depend on the order in which BLAS adds."""

from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from omniga_weka.core.arithmetic import exp, log, on_grid, product, roundest, softmax, solve

seeds = st.integers(0, 2**32 - 1)


@given(st.floats(1e-300, 1e300), st.floats(-700, 700))
def test_log_and_exp_equal_numpy_s(positive, any_sign):
    np.testing.assert_allclose(log(np.array([positive])), np.log(positive), 1e-13, 1e-13)
    np.testing.assert_allclose(exp(np.array([any_sign])), np.exp(any_sign), 1e-12)


@given(seeds)
def test_softmax_and_solve_equal_scipy_s(seed):
    scores = np.random.RandomState(seed).normal(0, 30, (9, 4))
    np.testing.assert_allclose(softmax(scores), special.softmax(scores, axis=1), 1e-11)
    square = scores.T @ scores
    np.testing.assert_allclose(solve(square, scores.T), np.linalg.solve(square, scores.T), 1e-7)


@given(seeds, st.sampled_from([1, 7, 255, 256, 2000]), st.sampled_from([None, 1]))
def test_a_product_on_the_grid_is_exact(seed, length, axis):
    random = np.random.RandomState(seed)
    left, right = random.uniform(0.9, 1, (2, length)), random.uniform(0.9, 1, (length, 2)) * 1e7
    a, b = on_grid(left, axis), on_grid(right, 0)
    exact = sum(Fraction(x) * Fraction(y) for x, y in zip(a[0], b[:, 0], strict=True))
    assert Fraction((a @ b)[0, 0]) == exact
    np.testing.assert_allclose(product(left, right), left @ right, 1e-5)


def test_the_roundest_number_of_a_range():
    ranges = [(57.2, 63), (0.141, 0.159), (-3, 2), (-27, -23), (2, 3), (2018, 2019)]
    assert [roundest(*each) for each in ranges] == [60, 0.15, 0, -25, 2, 2018]
