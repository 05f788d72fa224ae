"""What a frame remembers of its file, so that a model can overrule the reader's guesses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from omniga_weka.core.coding.written import Source
from omniga_weka.core.layout import Notation

_KEY = "omniga_weka"


@dataclass(frozen=True, eq=False)
class Origin:
    """`cells` are columns as written, and `values` what the reader made of them, if anything.

    `texts` are the columns that it found to be text. `by_model` is set if it did not guess.
    """

    source: Source = field(default_factory=Source)
    notations: Mapping[str, Notation] = field(default_factory=dict)
    texts: frozenset[str] = frozenset()
    cells: Mapping[str, Any] = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict)
    by_model: bool = False

    def attach(self, frame: pd.DataFrame) -> pd.DataFrame:
        # pd.concat keeps the first frame's attrs if all are equal. So the label holds only what
        # files must share for a model to learn its reading from the first.
        day_first = sorted(name for name, each in self.notations.items() if each.day_first)
        shared = (sorted(self.source.missing), self.source.decimal, day_first, self.by_model)
        label = frame.attrs[_KEY] = _Label(shared)
        label.origin = self
        return frame

    def as_written(self, column: pd.Series) -> pd.Series | None:
        """The cells behind a column's rows, unless the user has changed its values since."""
        name = str(column.name)
        if name not in self.values:
            return None
        cells, values = pd.Series(self.cells[name], name=name), pd.Series(self.values[name])
        if column.index.isin(values.index).all() and _same(values.loc[column.index], column):
            return cells.loc[column.index]
        # The rows were numbered anew. A number that was written in one way leads back to it.
        if values.dtype.kind not in "iufM" or values.dtype != column.dtype:
            return None
        if cells[values.notna()].nunique() > values.nunique():
            return None
        first = ~values.duplicated()
        places = pd.Index(values[first]).get_indexer(pd.Index(column))
        found = cells[first].iloc[places].set_axis(column.index)
        return found.where(column.notna()) if (places >= 0).all() else None

    def left_out(self, frame: pd.DataFrame) -> dict[str, pd.Series]:
        """The columns that the reader could not type, if the frame still has the file's rows."""
        names = [name for name in self.cells if name not in self.values and name not in frame]
        columns = {name: pd.Series(self.cells[name], name=name) for name in names}
        if not all(frame.index.equals(cells.index) for cells in columns.values()):
            return {}
        known = [name for name in frame if name in self.values] if columns else []
        same = all(_same(pd.Series(self.values[name]), frame[name]) for name in map(str, known))
        return columns if same else {}


def origin_of(frame: pd.DataFrame) -> Origin:
    label = frame.attrs.get(_KEY)
    return label.origin if isinstance(label, _Label) else Origin()


def _same(one: pd.Series, other: pd.Series) -> bool:
    return one.dtype == other.dtype and bool(one.array.equals(other.array))


class _Label(str):
    """pandas copies `attrs` at every step and writes them as JSON, so to pandas this is a word."""

    origin: Origin

    def __deepcopy__(self, _: object) -> Self:
        return self
