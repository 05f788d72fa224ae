"""What a model remembers of its training data, none of which is a row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from msgspec import Meta

from omniga_weka.core.table import Schema


@dataclass(frozen=True)
class Notation:
    """How a numeric column's text becomes a value. None stands for "training did not show".

    `bounds` enclose the training values, rounded outwards.
    """

    decimal: Annotated[str, Meta(pattern="^[.,]$")] | None = None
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

    def summary(self, schema: Schema) -> dict[str, Any]:
        """What a model was trained on, as JSON."""
        return {
            "rows": sum(self.class_counts),
            "target": schema.target,
            "classes": dict(zip(schema.labels, self.class_counts, strict=True)),
            "positive": schema.labels[schema.positive],
            "numeric": [column.name for column in schema.columns if column.categories is None],
            "nominal": {
                column.name: list(column.categories)
                for column in schema.columns
                if column.categories is not None
            },
            "hidden": [column.name for column in schema.columns if column.salt],
            "columns_left_out": dict(self.left_out),
            "grouped_by": "copied rows" if self.copies_grouped else self.group,
        }


def is_numbered(name: str) -> bool:
    return bool(re.fullmatch(r"column \d+", name))
