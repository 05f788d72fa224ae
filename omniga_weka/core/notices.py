"""Warnings about data that was usable, but not all of it."""

import warnings


class DataWarning(UserWarning):
    """Rows, columns or values were left out or counted as missing."""


def warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=3)
