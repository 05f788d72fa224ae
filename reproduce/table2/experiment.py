"""One dataset on one split: the four baselines and OmniGA, scored on the held-out third."""

import hashlib
import time
import tomllib
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split

import omniga_weka
from omniga_weka.core.splits import TrainTest, outer_splits
from reproduce.table2.datasets import PUBLIC, Dataset
from reproduce.table2.paper import BASELINES

Record: TypeAlias = dict[str, Any]
# Takes a model's name, and how many of how many steps are done.
Progress: TypeAlias = Callable[[str, int, int | None], None]

QUICK_SETTINGS = Path(__file__).parents[1] / "quick.toml"

MEASURES = ("f1", "accuracy", "sensitivity", "specificity", "precision")


@dataclass(frozen=True)
class Setup:
    """`cache` keeps nodes between fits. Without `reuse`, every tree is trained afresh."""

    settings: Path | None
    cache: Path | None
    reuse: bool
    jobs: int

    @property
    def name(self) -> str:
        if self.settings is None:
            return "default"
        if self.settings == QUICK_SETTINGS:
            return "quick"
        return "file " + hashlib.sha256(self.settings.read_bytes()).hexdigest()[:12]

    def changed(self, **changes: object) -> dict[str, Any]:
        """The settings, with other values for some keys of the paper's protocol."""
        given = tomllib.loads(self.settings.read_text("utf-8-sig")) if self.settings else {}
        return given | {"paper": given.get("paper", {}) | changes}


@dataclass(frozen=True, eq=False)
class Trial:
    """Trains models on some rows of a dataset, and scores them on others."""

    dataset: Dataset
    train: NDArray[np.intp]
    test: NDArray[np.intp]
    seed: int
    setup: Setup
    progress: Progress

    @classmethod
    def on_split(cls, dataset: Dataset, seed: int, setup: Setup, progress: Progress) -> Self:
        if grouped := grouped_thirds(dataset, seed):
            train, test = grouped[0]
        else:
            rows = np.arange(len(dataset.labels))
            train, test = train_test_split(
                rows, test_size=1 / 3, stratify=dataset.is_positive, random_state=seed
            )
        return cls(dataset, np.sort(train), np.sort(test), seed, setup, progress)

    def baseline(self, name: str, **parameters: Any) -> Any:
        return self._fit(name, omniga_weka.TunedWekaClassifier(BASELINES[name], **parameters))

    def omniga(self, protocol: str = "paper", **parameters: Any) -> Any:
        progress = partial(self.progress, "OmniGA")
        model = omniga_weka.OmniGAClassifier(protocol, progress=progress, **parameters)
        if self._fit("OmniGA", model).search_["stopped_at"] is not None:
            raise KeyboardInterrupt
        return model

    def scores(self, model: Any) -> dict[str, float]:
        truth = self.dataset.is_positive[self.test]
        with warnings.catch_warnings():
            if self.dataset.origin == PUBLIC:  # Its outliers are as published, not a wrong unit.
                warnings.simplefilter("ignore", omniga_weka.DataWarning)
            labels = model.predict(self.dataset.features.iloc[self.test])
        predicted = labels == self.dataset.positive
        tn, fp, fn, tp = np.bincount(2 * truth + predicted, self._of_rows(self.test)[0], 4)
        rights = (2 * tp, tp + tn, tp, tn, tp)
        wrongs = (fp + fn, fp + fn, fn, fp, fp)
        return {
            name: float(right / (right + wrong)) if right else 0.0
            for name, right, wrong in zip(MEASURES, rights, wrongs, strict=True)
        }

    def _of_rows(self, rows: NDArray[np.intp]) -> tuple[Any, Any]:
        """Their weights and groups, as `fit` takes them."""
        table = self.dataset.table
        if table is None:
            return None, False
        return table.weights[rows], False if table.groups is None else table.groups[rows]

    def _fit(self, name: str, model: Any) -> Any:
        self.progress(name, 0, None)
        model.set_params(
            metric="f1",
            positive=self.dataset.positive,
            settings=model.settings or self.setup.settings,
            cache=self.setup.cache,
            reuse=self.setup.reuse,
            n_jobs=self.setup.jobs,
            random_state=self.seed,
        )
        features, labels = self.dataset.features, self.dataset.labels
        # The paper counts every column, even CCC's row number. A user's IDs are gone by now.
        rows = (features.iloc[self.train], labels.iloc[self.train])
        return model.fit(*rows, *self._of_rows(self.train), keep=list(features))


def grouped_thirds(dataset: Dataset, seed: int) -> list[TrainTest]:
    """Three folds of whole groups, or none if the rows have no groups."""
    table = dataset.table
    return [] if table is None or table.groups is None else outer_splits(table, 3, 1, seed)


def column(model: str, measure: str) -> str:
    return f"{model.lower().replace('.', '')}_{measure}"


def best_baselines(f1: Mapping[str, float]) -> list[str]:
    best = max(f1[name] for name in BASELINES)
    return [name for name in BASELINES if f1[name] == best]


def error_reduction_pct(baseline_f1: float, omniga_f1: float) -> float | None:
    """The paper's equation 1. It is undefined where the baseline makes no error."""
    return None if baseline_f1 == 1 else 100 * (omniga_f1 - baseline_f1) / (1 - baseline_f1)


def table2_record(trial: Trial) -> Record:
    started = time.perf_counter()
    dataset = trial.dataset
    details: Record = {}
    for name, learner in BASELINES.items():
        model = trial.baseline(name)
        details |= {column(name, measure): score for measure, score in trial.scores(model).items()}
        details[column(name, "validation_f1")] = model.validation_score_
        details[column(name, "options")] = f"{learner} {model.options_}"
    model = trial.omniga()
    details |= {column("OmniGA", measure): score for measure, score in trial.scores(model).items()}

    best = best_baselines({name: details[column(name, "f1")] for name in BASELINES})
    baseline_f1, omniga_f1 = details[column(best[0], "f1")], details["omniga_f1"]
    chosen = model.search_["classes"][0]
    return {
        "dataset": dataset.entry.name,
        "split": trial.seed,
        "best_baseline": "/".join(best),
        "baseline_f1": baseline_f1,
        "omniga_f1": omniga_f1,
        "reduction_pct": error_reduction_pct(baseline_f1, omniga_f1),
        "paper_reduction_pct": dataset.entry.reduction_pct,
        "paper_best_baseline": dataset.entry.best_baseline,
        "addons": "+".join(chosen["addons"]) or "none",
        "scheme": chosen["scheme"],
        "crossover": chosen["crossover"],
        "mutation": chosen["mutation"],
        **details,
        "omniga_validation_f1": chosen["validation_score"],
        "positive": dataset.positive,
        "train_rows": len(trial.train),
        "test_rows": len(trial.test),
        "features": dataset.features.shape[1],
        "data": dataset.origin,
        "checksum": dataset.checksum,
        "settings": trial.setup.name,
        "seconds": round(time.perf_counter() - started, 1),
    }
