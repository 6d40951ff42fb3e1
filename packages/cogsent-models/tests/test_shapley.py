from itertools import permutations

import numpy as np
from cogsent_models.explanation.shapley import shapley_values
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

games = st.integers(1, 5).flatmap(
    lambda players: arrays(float, (2,) * players + (2,), elements=st.floats(-1, 1))
)
quick = settings(derandomize=True, max_examples=30, deadline=None)


def test_two_left_gloves_and_a_right_one():
    left, other_left, right = np.indices((2, 2, 2))
    pairs = (left | other_left) & right
    assert_allclose(shapley_values(pairs[..., None]).ravel(), [1 / 6, 1 / 6, 2 / 3])


@quick
@given(games)
def test_it_is_the_mean_gain_over_every_order_of_arrival(worth):
    players = worth.ndim - 1
    orders, gains = list(permutations(range(players))), np.zeros((players, 2))
    for order in orders:
        present = [0] * players
        for player in order:
            before = worth[tuple(present)]
            present[player] = 1
            gains[player] += worth[tuple(present)] - before
    assert_allclose(shapley_values(worth), gains / len(orders), atol=1e-12)


@quick
@given(games)
def test_the_axioms(worth):
    values, rows = shapley_values(worth), worth.reshape(-1, 2)
    assert_allclose(values.sum(0), rows[-1] - rows[0], atol=1e-12)
    assert_allclose(shapley_values(worth @ [[2], [-3]]), values @ [[2], [-3]], atol=1e-12)
    with_dummy = np.stack([worth, worth])
    assert_allclose(shapley_values(with_dummy), [[0, 0], *values], atol=1e-12)
    first, second, *_ = shapley_values(with_dummy + with_dummy.swapaxes(0, 1))
    assert_allclose(first, second, atol=1e-12)
