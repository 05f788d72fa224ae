"""The learners that a node may hold, and how a gene's bits choose their options."""

import itertools
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Annotated, TypeAlias

from msgspec import Meta

from omniga_weka.engine.tasks import WekaLearner

Value: TypeAlias = int | float | str
ValueTable: TypeAlias = Mapping[str, Annotated[Sequence[Value], Meta(min_length=1)]]


def _width(values: Sequence[Value]) -> int:
    return (len(values) - 1).bit_length()


def _spell(value: Value, feature_count: int) -> str:
    if isinstance(value, str) and value.endswith("%"):
        return str(max(1, round(float(value[:-1]) * feature_count / 100)))
    return str(value)


@lru_cache(maxsize=4096)  # Splitting the options would be most of the search's own time.
def _learner(classname: str, options: str) -> WekaLearner:
    return WekaLearner(classname, tuple(shlex.split(options)))


@dataclass(frozen=True, eq=False)
class Learner:
    """A Weka class, a template of its options, and the values that may fill the template.

    A gene's bits index each table of `parameters` in turn, then each table of `early_stop`.
    """

    name: str
    classname: str
    options: str = ""
    parameters: ValueTable = field(default_factory=dict)
    early_stop: ValueTable = field(default_factory=dict)
    baseline: ValueTable = field(default_factory=dict)
    ignores_constants: bool = False
    max_cells: Annotated[int, Meta(ge=1)] | None = None
    enabled: bool = True

    @cached_property
    def bit_count(self) -> int:
        return sum(map(_width, [*self.parameters.values(), *self.early_stop.values()]))

    def decode(self, bits: int, stop_early: bool, feature_count: int) -> WekaLearner:
        chosen = {}
        tables = [*self.parameters.items(), *(self.early_stop.items() if stop_early else ())]
        for name, values in tables:
            bits, index = divmod(bits, 1 << _width(values))
            chosen[name] = values[index % len(values)]
        return self._fill(chosen, feature_count)

    def encode(self, wanted: Mapping[str, object]) -> int:
        """The bits of the wanted values. Any other parameter takes its first value."""
        bits = 0
        for name, values in reversed(list(self.parameters.items())):
            index = values.index(wanted[name]) if wanted.get(name) in values else 0
            bits = bits << _width(values) | index
        return bits

    def grid(self, feature_count: int) -> list[WekaLearner]:
        """Every distinct setting that the baseline tries."""
        tables = {**self.parameters, **self.baseline}
        choices = (
            dict(zip(tables, row, strict=True)) for row in itertools.product(*tables.values())
        )
        return list(dict.fromkeys(self._fill(chosen, feature_count) for chosen in choices))

    def samples(self) -> Iterator[WekaLearner]:
        """Settings that between them use every value, for Weka to check."""
        first = {name: values[0] for name, values in self.parameters.items()}
        yield self._fill(first, 1)
        for table in (self.parameters, self.early_stop, self.baseline):
            for name, values in table.items():
                yield from (self._fill({**first, name: value}, 1) for value in values)

    def _fill(self, chosen: Mapping[str, Value], feature_count: int) -> WekaLearner:
        spelled = {name: _spell(value, feature_count) for name, value in chosen.items()}
        return _learner(self.classname, self.options.format_map(spelled))
