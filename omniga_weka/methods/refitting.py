"""Training again on part of the rows, to learn how a method scores rows that it has not seen."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from omniga_weka.assess.comparison import step_of
from omniga_weka.core.model import Progress
from omniga_weka.core.splits import other_rows
from omniga_weka.core.table import Floats, Ints, Table


def class_shares(table: Table) -> Floats:
    return np.asarray(np.bincount(table.classes, table.weights) / table.weights.sum())


def cross_fitted(
    refit: Callable[[Table, Floats, Progress], Floats],
    table: Table,
    folds: list[Ints],
    least_class_rows: int,
    progress: Progress,
) -> Floats:
    """Out-of-fold probabilities. A fold that leaves a class too few rows gets the class shares."""
    found = np.tile(class_shares(table), (len(table), 1))
    for number, rows in enumerate(folds):
        kept = table.take(other_rows(table, rows))
        if np.bincount(kept.classes, minlength=found.shape[1]).min() >= least_class_rows:
            found[rows] = refit(kept, table.values[rows], step_of(progress, number, len(folds)))
    return found


@contextmanager
def whole_or_nothing() -> Iterator[None]:
    """A search answers Ctrl-C with its best model so far, which is not the method's result."""
    if threading.current_thread() is not threading.main_thread():  # No other gets signals.
        yield
        return
    pressed = []

    def on_ctrl_c(*_: object) -> None:
        pressed.append(True)
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, on_ctrl_c)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if pressed:
        raise KeyboardInterrupt
