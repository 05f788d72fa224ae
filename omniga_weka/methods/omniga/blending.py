"""From out-of-fold probabilities to the members of a blend."""

import numpy as np

from omniga_weka.core.table import Bools, Floats, Ints


def choose_members(probabilities: Floats, truth: Bools, weights: Floats, rounds: int) -> Ints:
    """How often each candidate (a row) is picked, when each round lowers the Brier score most."""
    errors = probabilities - truth
    total, picks = np.zeros(len(truth)), np.zeros(len(errors), dtype=np.int64)
    for _ in range(rounds):
        trial = errors + total
        best = int(np.sum(trial * trial * weights, axis=1).argmin())
        total = trial[best]
        picks[best] += 1
    return picks
