"""Exact Shapley values of a game with few players."""

import numpy as np
from scipy.special import comb


def shapley_values(worth: np.ndarray) -> np.ndarray:
    """(2, ..., 2, outputs) -> (players, outputs).

    `worth` has an axis per player, with 0 for the coalitions without it and 1 for those with it.

    >>> shapley_values(np.array([[[0], [1]], [[2], [5]]])).ravel()
    array([3., 2.])
    """
    players = worth.ndim - 1
    others = np.bitwise_count(np.arange(2**players // 2))
    weights = 1 / (players * comb(players - 1, others))
    gains = [np.diff(worth, axis=player).reshape(len(weights), -1) for player in range(players)]
    return weights @ np.array(gains)
