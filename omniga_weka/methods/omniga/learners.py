"""The learners that a node may hold, and how a gene's bits choose their options."""

import itertools
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Annotated, NamedTuple, TypeAlias

from msgspec import Meta

from omniga_weka.engine.tasks import WekaLearner

Value: TypeAlias = int | float | str
ValueTable: TypeAlias = Mapping[str, Annotated[Sequence[Value], Meta(min_length=1)]]

_MOST_SHARES = 3


def _width(values: Sequence[Value]) -> int:
    return (len(values) - 1).bit_length()


class Size(NamedTuple):
    """What a value such as "25%" or "200/classes" refers to."""

    features: int
    classes: int = 2

    def of(self, value: Value) -> Value:
        if isinstance(value, str) and value.endswith("%"):
            return max(1, round(float(value[:-1]) * self.features / 100))
        if isinstance(value, str) and value.endswith("/classes"):
            return max(1, round(float(value.partition("/")[0]) / min(self.classes, _MOST_SHARES)))
        return value


@lru_cache(maxsize=4096)  # Splitting the options would be most of the search's own time.
def _learner(classname: str, options: str) -> WekaLearner:
    return WekaLearner(classname, tuple(shlex.split(options)))


@dataclass(frozen=True, eq=False)
class Learner:
    """A Weka class, a template of its options, and the values that may fill the template.

    A gene's bits index each table of `parameters` in turn, then of `inputs`, then of `early_stop`.
    """

    name: str
    classname: str
    options: str = ""
    parameters: ValueTable = field(default_factory=dict)
    inputs: ValueTable = field(default_factory=dict)
    early_stop: ValueTable = field(default_factory=dict)
    baseline: ValueTable = field(default_factory=dict)
    doubled: Sequence[str] = ()
    ignores_constants: bool = False
    max_cells: Annotated[int, Meta(ge=1)] | None = None
    enabled: bool = True

    @cached_property
    def bit_count(self) -> int:
        tables = (self.parameters, self.inputs, self.early_stop)
        return sum(_width(values) for table in tables for values in table.values())

    def decode(self, bits: int, stop_early: bool) -> tuple[dict[str, Value], dict[str, Value]]:
        """The values for the options, and those that say what the node sees."""
        options: dict[str, Value] = {}
        inputs: dict[str, Value] = {}
        later = self.early_stop if stop_early else {}
        for chosen, table in ((options, self.parameters), (inputs, self.inputs), (options, later)):
            for name, values in table.items():
                bits, index = divmod(bits, 1 << _width(values))
                chosen[name] = values[index % len(values)]
        return options, inputs

    def encode(self, wanted: Mapping[str, object]) -> int:
        """The bits of the wanted values. Any other parameter takes its first value."""
        bits = 0
        for name, values in reversed([*self.parameters.items(), *self.inputs.items()]):
            index = values.index(wanted[name]) if wanted.get(name) in values else 0
            bits = bits << _width(values) | index
        return bits

    def fill_for_all_rows(self, chosen: Mapping[str, Value], size: Size) -> WekaLearner:
        """A forest that is fitted once can afford more trees than each of its folds had."""
        counts = {name: size.of(chosen[name]) for name in self.doubled if name in chosen}
        more = {name: 2 * count for name, count in counts.items() if isinstance(count, int)}
        return self.fill({**chosen, **more}, size)

    def grid(self, feature_count: int) -> list[WekaLearner]:
        """Every distinct setting that the baseline tries."""
        tables = {**self.parameters, **self.baseline}
        choices = (
            dict(zip(tables, row, strict=True)) for row in itertools.product(*tables.values())
        )
        return list(dict.fromkeys(self.fill(chosen, Size(feature_count)) for chosen in choices))

    def samples(self) -> Iterator[WekaLearner]:
        """Settings that between them use every value, for Weka to check."""
        first = {name: values[0] for name, values in self.parameters.items()}
        yield self.fill(first, Size(1))
        for table in (self.parameters, self.early_stop, self.baseline):
            for name, values in table.items():
                yield from (self.fill({**first, name: value}, Size(1)) for value in values)

    def fill(self, chosen: Mapping[str, Value], size: Size) -> WekaLearner:
        spelled = {name: str(size.of(value)) for name, value in chosen.items()}
        return _learner(self.classname, self.options.format_map(spelled))
