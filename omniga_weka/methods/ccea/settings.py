"""The settings of one CCEA run, checked."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from omniga_weka.core.errors import InputError

_Positive = Annotated[int, Meta(ge=1)]


@dataclass(frozen=True)
class Settings:
    """The fields mean what `CCEAClassifier`'s parameters of the same names do."""

    population: Annotated[int, Meta(ge=2)]
    generations: _Positive
    max_order: _Positive
    bin_size: _Positive
    sensitivity: Literal["conditional", "fitness"] | None
    max_clauses: _Positive
    parsimony: Annotated[float, Meta(ge=0, lt=1e9)]
    permutations: Annotated[int, Meta(ge=0)]
    level: Annotated[float, Meta(gt=0, lt=1)]

    def __post_init__(self) -> None:
        if self.permutations and 1 / (self.permutations + 1) > self.level:
            raise InputError(
                f"{self.permutations} permutations can never reach level {self.level}: "
                f"use at least {math.ceil(1 / self.level) - 1}"
            )
