"""A model as plain data in the user's names and units, which every renderer starts from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, Literal, TypeAlias

from omniga_weka.core.table import Floats, Schema, Table


@dataclass(frozen=True)
class Box:
    """A place in a tree. A formula's branches are yes and no; a node's each have their test.

    A node's `title` is in plain words. Its `options`, Weka's class and flags, are shown on request.
    """

    kind: Literal["node", "formula", "leaf", "positive"]
    title: str
    options: str = ""
    facts: str = ""
    branches: Sequence[tuple[str, "Box"]] = ()

    @property
    def leaves(self) -> int:
        return sum(box.leaves for _, box in self.branches) or 1


@dataclass(frozen=True)
class Drawing:
    title: str
    root: Box


@dataclass(frozen=True)
class Rule:
    clause: str
    accuracy: float
    coverage: float
    log10_p: float
    significant: bool | None


@dataclass(frozen=True)
class Grid:
    """A table of text."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Section:
    """What answers one question: the whole model, or one class against the rest.

    Any one of `rules` gives the `outcome`. A `listing` that may quote rows stays out of pages.
    """

    title: str = ""
    summary: Sequence[str] = ()
    drawings: Sequence[Drawing] = ()
    other_folds: Sequence[Drawing] = ()
    rules: Sequence[Rule] = ()
    outcome: str = ""
    notes: Sequence[str] = ()
    listing: str = ""
    may_quote_rows: bool = False
    grids: Sequence[Grid] = ()


@dataclass(frozen=True)
class Series:
    """One search's best score in each generation, and facts about it by their headings."""

    label: str
    values: Sequence[float | None]
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class History:
    summary: str
    measure: str
    series: Sequence[Series]
    step: str = "Generation"
    grids: Sequence[Grid] = ()


@dataclass(frozen=True, eq=False)
class Panel:
    """One class's part of a heat map, a line a feature."""

    title: str
    names: Sequence[str]
    important: Sequence[bool]
    shares: Floats


@dataclass(frozen=True, eq=False)
class WekaNode:
    """`table` holds the rows before SMOTE, and none if the training data was not given."""

    folder: PurePosixPath
    blob: bytes
    options: tuple[str, ...]
    table: Table
    smote_percent: float = 0.0


@dataclass(frozen=True)
class JsonFile:
    path: PurePosixPath
    content: Any


WekaFiles: TypeAlias = Iterator[WekaNode | JsonFile]


@dataclass(frozen=True, eq=False)
class View:
    """`weka_files` takes the training table, which may have no rows, and the seed."""

    sections: Sequence[Section]
    history: History | None = None
    heat_map: Sequence[Panel] = ()
    weka_files: Callable[[Table, int], WekaFiles] | None = None


def threshold_file(schema: Schema, threshold: float | None) -> JsonFile:
    rule = {"positive": schema.labels[schema.positive], "from": threshold}
    return JsonFile(PurePosixPath("threshold.json"), rule)


def leaf(labels: Sequence[str], label: int, positive: int, facts: str = "") -> Box:
    stands_out = len(labels) == 2 and label == positive
    return Box("positive" if stands_out else "leaf", labels[label], facts=facts)
