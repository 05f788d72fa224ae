"""What the caller knows of a file before it is read: options, and perhaps a model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from omniga_weka.core.coding.categories import places
from omniga_weka.core.layout import Layout, Notation
from omniga_weka.core.names import match
from omniga_weka.core.table import Column, Schema


@dataclass(frozen=True)
class ColumnKinds:
    """A file's columns by how they are read. `categories` are those that a model knows, if any."""

    spelled: set[str]
    labels: set[str]
    categories: Mapping[str, Sequence[str]]
    notations: Mapping[str, Notation]
    needed: set[str]
    by_model: bool

    @cached_property
    def as_text(self) -> set[str]:
        """Those that are not plain numbers, whatever they look like."""
        special = (name for name, each in self.notations.items() if each.percent or each.dates)
        return {*self.spelled, *self.categories, *special}


@dataclass(frozen=True)
class ReadOptions:
    decimal: str | None
    missing: tuple[str, ...]
    skip_lines: frozenset[int]
    text_columns: Collection[str | int]
    label_columns: Collection[str | int]
    needed: Collection[str] | None
    schema: Schema | None = None
    layout: Layout | None = None

    def kinds(self, names: Sequence[str], header: Sequence[str]) -> ColumnKinds:
        spelled = _found(self.text_columns, names, header)
        labels = _found(self.label_columns, names, header)
        needed = set(names) if self.needed is None else _found(self.needed, names, header)
        schema, layout = self.schema, self.layout
        if not (schema and layout and layout.named):
            return ColumnKinds(spelled, labels, dict.fromkeys(labels, ()), {}, needed, False)
        found = zip(match([x.name for x in schema.columns], names), schema.columns, strict=True)
        pairs = [(names[at], column) for at, column in found if at is not None]
        # An exact name comes last, so that it wins over a near one.
        pairs.sort(key=lambda pair: pair[0] == pair[1].name)
        features = {name: each for name, each in pairs if name in needed or name not in spelled}
        notations = {
            name: layout.notations.get(column.name, Notation())
            for name, column in features.items()
            if column.categories is None
        }
        left_out = _found(layout.left_out, names, header)
        labels = (labels | _found([schema.target], names, header)) - features.keys()
        categories = {name: () if name in left_out else schema.labels for name in labels}
        for name in features.keys() - notations.keys():
            # Digests cannot be listed, so such a column goes to the model as it is spelled.
            (spelled.add if features[name].salt else spelled.discard)(name)
            categories[name] = features[name].categories or ()
        spelled = spelled | (left_out - labels - features.keys())
        return ColumnKinds(spelled, labels, categories, notations, needed, by_model=True)

    def knows(self, header: Sequence[str], row: Sequence[str]) -> bool:
        """Whether a row holds one of the model's categories, which makes it data."""
        if self.schema is None:
            return False
        columns = [column for column in self.schema.columns if column.categories is not None]
        columns.append(Column(self.schema.target, self.schema.labels))
        found = zip(match([column.name for column in columns], header), columns, strict=True)
        return any(
            any(map(str.isalpha, row[at])) and places([row[at].strip()], column) != [None]
            for at, column in found
            if at is not None and at < len(row)
        )


def _found(columns: Collection[str | int], names: Sequence[str], header: Sequence[str]) -> set[str]:
    """Those that exist. A number counts among the header's named columns: -1 is the last."""
    named = [name for name in header if name]
    numbers = [at for at in columns if isinstance(at, int) and -len(named) <= at < len(named)]
    texts = [name for name in columns if isinstance(name, str)]
    matches = match(texts, names) if texts else []
    return {named[at] for at in numbers} | {names[at] for at in matches if at is not None}
