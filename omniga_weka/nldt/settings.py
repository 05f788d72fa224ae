"""What a user can set."""

from dataclasses import dataclass
from numbers import Integral, Real

from omniga_weka.data.errors import InputError

_POPULATION_RANGE = (30, 500)
_WHOLE_RANGES = {"population": (2, 10**6), "generations": (1, 10**9), "max_depth": (1, 100)}


@dataclass(frozen=True)
class Settings:
    """See `NLDTClassifier` for what each means."""

    population: int | None
    generations: int
    max_depth: int | None
    impurity: float
    parsimony: float
    prune_tolerance: float
    balance: bool = True

    def __post_init__(self) -> None:
        for name, (least, most) in _WHOLE_RANGES.items():
            value = getattr(self, name)
            if value is None and name != "generations":
                continue
            if not isinstance(value, Integral) or not least <= int(value) <= most:
                raise InputError(
                    f"{name} must be a whole number from {least} to {most}, not {value!r}"
                )
        for name, limit in (("impurity", 1), ("parsimony", 1000), ("prune_tolerance", 1)):
            value = getattr(self, name)
            if not isinstance(value, Real) or not 0 <= float(value) < limit:
                raise InputError(f"{name} must be at least 0 and under {limit}, not {value!r}")
        if self.balance not in (True, False):
            raise InputError(f"balance must be true or false, not {self.balance!r}")

    def population_for(self, feature_count: int) -> int:
        least, most = _POPULATION_RANGE
        return self.population or min(max(least, feature_count), most)

    def depth_for(self, label_count: int) -> int:
        """By default 5 for two classes, and one more each time that their number doubles."""
        return self.max_depth or 4 + (label_count - 1).bit_length()
