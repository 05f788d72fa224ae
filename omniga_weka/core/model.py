"""What every trained model offers to the estimators, the model file and the command line."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from omniga_weka.core.table import Floats, Ints, Schema
from omniga_weka.core.view import View

# Called with the steps done and the steps in all.
Progress: TypeAlias = Callable[[int, int], None]


@dataclass(frozen=True, eq=False)
class Prediction:
    """Probabilities (a column a label, in the schema's order) and the chosen labels' indices.

    A tuned threshold can choose a label that is not the most probable one.
    """

    probabilities: Floats
    classes: Ints


class Blobs:
    """Serialised Weka objects by name, which a model file keeps beside its JSON."""

    def __init__(self, blobs: Mapping[str, bytes]) -> None:
        self.blobs = dict(blobs)


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A trained model: a dataclass, whose declared fields are what its model file holds."""

    schema: Schema

    @abstractmethod
    def predict(self, values: Floats) -> Prediction:
        """Score rows that are coded like `Table.values`."""

    @abstractmethod
    def view(self) -> View: ...

    def predict_on(self, workers: int, values: Floats) -> Prediction:
        return self.predict(values)

    def used_columns(self) -> Collection[int]:
        """New rows need have no others."""
        return range(len(self.schema.columns))

    def reveals_rows(self) -> bool:
        return False
