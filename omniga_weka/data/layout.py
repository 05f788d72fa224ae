"""What a model remembers of its training data, none of which is a row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Notation:
    """How a numeric column's text becomes a value. None stands for "training did not show".

    `bounds` enclose the training values, rounded outwards.
    """

    decimal: str | None = None
    percent: bool = False
    dates: bool = False
    day_first: bool | None = None
    bounds: tuple[float, float] | None = None


@dataclass(frozen=True)
class Layout:
    """`names` are all the columns that training was given: the user's own if `named`.

    `left_out` holds the reason for each that is not a feature, and `ids` those of them that are
    copied to predictions. `class_counts` follows the schema's labels. `notations` tell how each
    numeric feature was written, and `missing` holds the user's codes for a missing value.
    The splits kept together the rows that share a `group`, or the copies of a row.
    """

    names: tuple[str, ...]
    named: bool
    left_out: Mapping[str, str]
    ids: tuple[str, ...]
    class_counts: tuple[int, ...]
    fingerprint: str
    notations: Mapping[str, Notation] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    group: str | None = None
    copies_grouped: bool = False

    @property
    def numbered(self) -> bool:
        """Whether the training file had no row of names."""
        return all(map(is_numbered, self.names))


def is_numbered(name: str) -> bool:
    return bool(re.fullmatch(r"column \d+", name))
