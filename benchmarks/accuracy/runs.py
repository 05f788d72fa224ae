"""Runs contenders on one split, and stores each result as it finishes."""

import warnings
from collections.abc import Mapping
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.accuracy import data
from benchmarks.accuracy.contenders import TWO_CLASSES_ONLY, Contender

COSTS = ["seconds", "cpu_seconds", "scoring_seconds", "kilobytes"]
_COLUMNS = ["suite", "dataset", "classes", "split", "method", "log_loss", "auc", "f1", *COSTS]
_LEAST_PROBABILITY = 1e-4


def read_results(file: Path) -> pd.DataFrame:
    return pd.read_csv(file) if file.exists() else pd.DataFrame(columns=_COLUMNS)


def _scores(result: dict, truth: np.ndarray) -> dict:
    """With more than two classes, AUC and F1 are means over the classes."""
    probabilities = np.asarray(result.pop("probabilities"), dtype=float)
    right = probabilities[np.arange(len(truth)), truth]
    classes = [1] if probabilities.shape[1] == 2 else np.unique(truth)
    if (labels := result.pop("labels", None)) is not None:
        result["f1"] = f1_score(truth, labels, labels=classes, average="macro")
    result["auc"] = np.mean([roc_auc_score(truth == at, probabilities[:, at]) for at in classes])
    return result | {"log_loss": -np.log(right.clip(_LEAST_PROBABILITY)).mean()}


def run_split(
    name: str,
    source: Path | str,
    seed: int,
    methods: Mapping[str, Contender],
    out: Path,
    timed: bool,
) -> None:
    job, truth = data.split(source, seed)
    suite = "generated" if isinstance(source, str) else source.parent.name
    facts = {"suite": suite, "dataset": name, "classes": truth.max() + 1, "split": seed}
    stored = read_results(out)
    done = set(stored["method"][(stored["dataset"] == name) & (stored["split"] == seed)])
    for method, contender in methods.items():
        if method in done or (facts["classes"] > 2 and method in TWO_CLASSES_ONLY):
            continue
        with warnings.catch_warnings(action="ignore"):
            result = {**facts, "method": method, **_scores(contender(job), truth)}
        result |= {} if timed else dict.fromkeys(COSTS, np.nan)
        row = pd.DataFrame([result], columns=_COLUMNS).round(5).round(dict.fromkeys(COSTS, 3))
        row.to_csv(out, mode="a", header=not out.exists(), index=False)
        click.echo(row.to_string(header=False, index=False), err=True)
