"""The classifiers inside a Weka classifier."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from omniga_weka.weka.jvm import java


def field_of(kind: Any, name: str) -> Any:
    field = kind.class_.getDeclaredField(name)
    field.setAccessible(True)
    return field


@cache
def _classifier_fields(kind: Any) -> list[Any]:
    """A Java class's fields that hold classifiers, singly or in arrays."""
    if kind is None:
        return []
    fields = []
    for field in kind.getDeclaredFields():
        held = field.getType()
        while held.isArray():
            held = held.getComponentType()
        if java("weka.classifiers.Classifier").class_.isAssignableFrom(held):
            field.setAccessible(True)
            fields.append(field)
    return fields + _classifier_fields(kind.getSuperclass())


def _unpacked(held: Any) -> Iterator[Any]:
    if isinstance(held, java("weka.classifiers.Classifier")):
        yield held
    elif held is not None:
        for each in held:
            yield from _unpacked(each)


def children(model: Any) -> list[Any]:
    fields = _classifier_fields(model.getClass())
    return [child for field in fields for child in _unpacked(field.get(model))]


def family(model: Any) -> Iterator[Any]:
    """The classifier and all inside it, each once."""
    seen, waiting = java("java.util.IdentityHashMap")(), [model]
    while waiting:
        member = waiting.pop()
        if seen.put(member, member) is None:
            yield member
            waiting += children(member)
