"""The benchmark's datasets: files in the user's folders, and generated data with regimes."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from omniga_weka import read_table

REGIME_SETS = ("regimes-linear", "regimes-mixed")


@dataclass(frozen=True)
class Job:
    """Classes are numbered from the commonest, so of two, the smaller is 1."""

    features: pd.DataFrame
    classes: np.ndarray
    test: pd.DataFrame
    seed: int


def find(folders: Iterable[Path]) -> dict[str, Path]:
    files = (
        file for each in folders for kind in ("arff", "csv") for file in each.glob(f"*.{kind}*")
    )
    return {file.name.split(".")[0]: file for file in files}


def regimes(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """1,500 rows of 20 features. The first decides which of two rules gives a row's class."""
    random = np.random.RandomState(0)
    values = random.normal(size=(1500, 20))
    first, second = (values[:, 1:11] @ random.normal(size=10) for _ in range(2))
    if name == "regimes-mixed":
        second = np.where((values[:, 11] > 0.3) & (values[:, 12] > -0.5), 4, -4)
    margin = np.where(values[:, 0] > 0.2, first, second) + random.logistic(0, 0.5, len(values))
    return pd.DataFrame(values).add_prefix("x"), pd.Series(margin > 0, dtype=int)


def split(source: Path | str, seed: int) -> tuple[Job, np.ndarray]:
    """A stratified 2/3 to train on, and the classes of the rest."""
    with warnings.catch_warnings(action="ignore"):
        features, labels = regimes(source) if isinstance(source, str) else read_table(source)
    features.attrs.clear()  # An earlier release could not unpickle them.
    # Some peers refuse odd column names.
    features = features.set_axis([f"x{i}" for i in range(features.shape[1])], axis=1)
    features = features.astype(dict.fromkeys(features.select_dtypes(exclude="number"), "category"))
    classes = labels.value_counts().index.get_indexer(labels)
    parts = train_test_split(
        range(len(labels)), test_size=1 / 3, stratify=classes, random_state=seed
    )
    train, test = map(sorted, parts)
    return Job(features.iloc[train], classes[train], features.iloc[test], seed), classes[test]
