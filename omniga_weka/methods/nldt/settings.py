"""What a user can set."""

from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

_POPULATION_RANGE = (30, 500)
_Share = Annotated[float, Meta(ge=0, lt=1)]


@dataclass(frozen=True)
class Settings:
    """See `NLDTClassifier` for what each means."""

    population: Annotated[int, Meta(ge=2, le=10**6)] | None
    generations: Annotated[int, Meta(ge=1)]
    max_depth: Annotated[int, Meta(ge=1, le=100)] | None
    impurity: _Share
    parsimony: Annotated[float, Meta(ge=0, lt=1000)]
    prune_tolerance: _Share
    balance: bool = True

    def population_for(self, feature_count: int) -> int:
        least, most = _POPULATION_RANGE
        return self.population or min(max(least, feature_count), most)

    def depth_for(self, label_count: int) -> int:
        """By default 5 for two classes, and one more each time that their number doubles."""
        return self.max_depth or 4 + (label_count - 1).bit_length()
