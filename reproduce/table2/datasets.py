"""Loading a dataset: the paper's, so that every copy gives the same table, or the user's own."""

import hashlib
import warnings
import zipfile
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omniga_weka import DataWarning, InputError
from omniga_weka.cli.inputs import read_training, say_summary
from omniga_weka.cli.options import Reading, Roles
from omniga_weka.core.names import listing
from omniga_weka.core.notices import warn
from omniga_weka.core.table import Table
from reproduce.download import Fetcher, UnavailableError, file_name
from reproduce.table2.formats import TABLE_SUFFIXES, read_labelled
from reproduce.table2.paper import SOURCES, Entry, Source
from reproduce.table2.synthetic import synthetic_rules

PUBLIC, STAND_IN, SUPPLIED, OWN = "public", "stand-in", "supplied", "own"
PLAIN_READING, PLAIN_ROLES = Reading("utf-8", None, None, None), Roles()


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every column of `features` is used. A user's file has its weights and groups in `table`."""

    entry: Entry
    features: pd.DataFrame
    labels: "pd.Series[Any]"
    positive: str
    origin: str
    table: Table | None = None

    @property
    def is_positive(self) -> NDArray[np.bool_]:
        return (self.labels == self.positive).to_numpy()

    @property
    def checksum(self) -> str:
        return checksum(self.features, self.is_positive)


def load(
    entry: Entry, fetcher: Fetcher, reading: Reading = PLAIN_READING, roles: Roles = PLAIN_ROLES
) -> Dataset:
    """Raises UnavailableError if the set cannot be had, or if a copy has other values."""
    file, advice = fetcher.local(file_names(entry)), f"{entry.key}.arff or .csv in --data-dir"
    if source := SOURCES.get(entry.key):
        read = partial(_read_public, entry, source)
        try:
            return read(file) if file else fetcher.remote(source.location, read)
        except UnavailableError as error:
            if file or fetcher.offline:
                raise
            raise UnavailableError(f"{error}. {source.hint}Put a copy as {advice}") from error
    if file:
        try:
            training = read_training(file, reading, roles)[0]
            own = _decoded(training.table, entry.name)
        except InputError as error:
            raise UnavailableError(str(error)) from error
        for note in training.notes:
            warn(f"{file.name}: {note}")
        positive = own.positive if roles.positive else smaller_class(own.labels)
        return replace(own, entry=entry, positive=positive, origin=SUPPLIED)
    if entry.key == "syn":
        return _as_given(entry, *synthetic_rules(), STAND_IN)
    raise UnavailableError(f"no public copy; put {advice}")


def load_own(file: Path, name: str, reading: Reading, roles: Roles) -> Dataset:
    """The rows and columns that `omniga train` would use, with its account of them."""
    training, summary, _ = read_training(file, reading, roles)
    dataset = _decoded(training.table, name)
    say_summary(summary)
    return dataset


def _decoded(table: Table, name: str) -> Dataset:
    schema = table.schema
    if len(schema.labels) != 2:
        raise InputError(
            f"{name}: Table 2 compares two classes, but {schema.target!r} holds "
            f"{listing(schema.labels)}; --target names another column"
        )
    features: dict[str, Any] = {}
    for column, values in zip(schema.columns, table.values.T, strict=True):
        features[column.name] = values
        if column.categories is not None:
            codes = np.nan_to_num(values, nan=-1).astype(np.int64)
            features[column.name] = pd.Categorical.from_codes(codes, pd.Index(column.categories))
    labels = pd.Series(np.take(schema.labels, table.classes), name=schema.target)
    entry = Entry(name, "Your file", *table.values.shape)
    return Dataset(
        entry, pd.DataFrame(features), labels, schema.labels[schema.positive], OWN, table
    )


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


def _read_public(entry: Entry, source: Source, file: Path) -> Dataset:
    try:
        with warnings.catch_warnings():
            # The checksum vouches for whatever was skipped.
            warnings.simplefilter("ignore", DataWarning)
            features, labels = read_labelled(file)
    except (ValueError, OSError, zipfile.BadZipFile) as error:
        raise UnavailableError(f"{file.name} is unreadable ({error})") from error
    if labels.nunique() != 2 or labels.isna().any():
        raise UnavailableError(f"the last column of {file.name} must label every row, in 2 classes")
    dataset = _as_given(entry, features, labels, PUBLIC)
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
