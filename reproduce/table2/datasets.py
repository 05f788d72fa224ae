"""Loading one of the paper's datasets, so that every copy of it gives the same table."""

import hashlib
import warnings
import zipfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omniga_weka import DataWarning
from reproduce.download import Fetcher, UnavailableError, file_name
from reproduce.table2.formats import TABLE_SUFFIXES, read_labelled
from reproduce.table2.paper import SOURCES, Entry, Source
from reproduce.table2.synthetic import synthetic_rules

PUBLIC, STAND_IN, SUPPLIED = "public", "stand-in", "supplied"


@dataclass(frozen=True, eq=False)
class Dataset:
    entry: Entry
    features: pd.DataFrame
    labels: "pd.Series[Any]"
    positive: str
    origin: str

    @property
    def is_positive(self) -> NDArray[np.bool_]:
        return (self.labels == self.positive).to_numpy()

    @property
    def checksum(self) -> str:
        return checksum(self.features, self.is_positive)


def load(entry: Entry, fetcher: Fetcher) -> Dataset:
    """Raises UnavailableError if the set cannot be had, or if a copy has other values."""
    source = SOURCES.get(entry.key)
    read = partial(_read, entry, source)
    if file := fetcher.local(file_names(entry)):
        return read(file)
    if source:
        return fetcher.remote(source.location, read)
    if entry.key == "syn":
        return _as_given(entry, *synthetic_rules(), STAND_IN)
    raise UnavailableError(f"no public copy; put {entry.key}.arff or .csv in --data-dir")


def file_names(entry: Entry) -> list[str]:
    """What the set may be called in the data folder: by its key, or as at its source."""
    published = [file_name(SOURCES[entry.key].location)] if entry.key in SOURCES else []
    return [*(entry.key + suffix for suffix in TABLE_SUFFIXES), *published]


def checksum(features: pd.DataFrame, is_positive: NDArray[np.bool_]) -> str:
    """SHA-256 of the shape, the values and the classes. Names and spellings do not count."""
    numbers = features.copy(deep=False)
    for name in features.select_dtypes(exclude="number"):
        numbers[name] = pd.factorize(features[name])[0]
    # Adding zero turns -0 into 0.
    cells = np.column_stack([numbers.to_numpy(np.float64), is_positive]) + 0.0
    return hashlib.sha256(f"{cells.shape}".encode() + cells.astype("<f8").tobytes()).hexdigest()


def smaller_class(labels: "pd.Series[Any]") -> str:
    """The later label where the two are equal."""
    counts = labels.value_counts()
    return max(map(str, counts.index[counts == counts.min()]))


def _read(entry: Entry, source: Source | None, file: Path) -> Dataset:
    try:
        with warnings.catch_warnings():
            if source:
                # The checksum vouches for whatever was skipped.
                warnings.simplefilter("ignore", DataWarning)
            features, labels = read_labelled(file)
    except (ValueError, OSError, zipfile.BadZipFile) as error:
        raise UnavailableError(f"{file.name} is unreadable ({error})") from error
    if labels.nunique() != 2 or labels.isna().any():
        raise UnavailableError(f"the last column of {file.name} must label every row, in 2 classes")
    dataset = _as_given(entry, features, labels, SUPPLIED)
    if source is None:
        return dataset
    if dataset.checksum != source.checksum:
        raise UnavailableError(f"{file.name} does not hold the published values (wrong checksum)")
    return _canonical(dataset, source)


def _as_given(
    entry: Entry, features: pd.DataFrame, labels: "pd.Series[Any]", origin: str
) -> Dataset:
    labels = labels.astype(str)
    return Dataset(entry, features, labels, smaller_class(labels), origin)


def _canonical(dataset: Dataset, source: Source) -> Dataset:
    """A forest's seed depends on the text of the labels, so copies must agree on it."""
    names = [f"x{number}" for number in range(1, dataset.features.shape[1] + 1)]
    features = pd.DataFrame(dataset.features.to_numpy(np.float64) + 0.0, columns=names)
    positive = source.labels.index(source.positive)
    codes = np.where(dataset.is_positive, positive, 1 - positive)
    labels = pd.Series(pd.Categorical.from_codes(codes, pd.Index(source.labels)), name="class")
    return Dataset(dataset.entry, features, labels, source.positive, PUBLIC)
