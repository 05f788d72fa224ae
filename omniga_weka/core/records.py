"""Declared records: to JSON and back, and settings checked against their declarations."""

from collections.abc import Mapping
from typing import Any, TypeVar, get_origin, get_type_hints

import msgspec
import numpy as np
from msgspec import inspect

from omniga_weka.core.errors import InputError
from omniga_weka.core.model import Blobs

T = TypeVar("T")

_BOUNDS = {"ge": "from", "gt": "above", "le": "up to", "lt": "under"}
_NOUNS = {"Int": "a whole number", "Float": "a number", "Str": "text", "Bool": "true or false"}


def to_plain(record: Any, blobs: dict[str, bytes] | None = None) -> Any:
    """What JSON can hold. Weka's objects move to `blobs`, and leave their names."""

    def simpler(value: Any) -> Any:
        if isinstance(value, Blobs):
            ({} if blobs is None else blobs).update(value.blobs)
            return sorted(value.blobs)
        return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)

    return msgspec.to_builtins(record, enc_hook=simpler, str_keys=True)


def from_plain(plain: Any, kind: type[T], blobs: Mapping[str, bytes] | None = None) -> T:
    def built(wanted: Any, value: Any) -> Any:
        if get_origin(wanted) is np.ndarray:
            return np.array(value, dtype=wanted.__args__[1].__args__[0])
        return wanted({name: (blobs or {})[name] for name in value})

    return msgspec.convert(plain, kind, dec_hook=built, str_keys=True)


def checked(values: Any, kind: type, place: str = "") -> dict[str, Any]:
    """Some of a dataclass's fields as the user set them, in their declared types."""
    if not isinstance(values, Mapping):
        raise InputError(f"{place} must be a table, not {values!r}")
    hints, found = get_type_hints(kind, include_extras=True), {}
    for name, value in values.items():
        path = f"{place}.{name}" if place else name
        if name not in hints:
            raise InputError(f"unknown setting {path!r}; there are {', '.join(hints)}")
        try:
            found[name] = msgspec.convert(to_plain(value), hints[name])
        except msgspec.ValidationError:
            wanted = _in_words(inspect.type_info(hints[name]))
            raise InputError(f"{path} must be {wanted}, not {value!r}") from None
    return found


def _in_words(kind: Any) -> str:
    match kind:
        case inspect.UnionType(types):
            return " or ".join(map(_in_words, types))
        case inspect.LiteralType(values):
            return f"one of {', '.join(map(repr, values))}"
        case inspect.CollectionType(item):
            return f"a list, each item {_in_words(item)}"
        case inspect.DictType(_, value):
            return f"a table, each value {_in_words(value)}"
    name = type(kind).__name__.removesuffix("Type")
    limits = ((word, getattr(kind, bound, None)) for bound, word in _BOUNDS.items())
    return _NOUNS.get(name, name) + "".join(f" {w} {x}" for w, x in limits if x is not None)
