"""Runs contenders on one split, and stores each result as it finishes."""

import multiprocessing
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import click
import joblib
import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, log_loss, roc_auc_score
from sklearn.model_selection import train_test_split

from benchmarks.accuracy import data
from benchmarks.accuracy.contenders import ABLATIONS, CONTENDERS, Job

_COLUMNS = ["dataset", "split", "method", "f1", "auc", "log_loss", "validation_f1", "seconds"]
_ONE_SPLIT_ABOVE_ROWS = 10_000


def _measure(method: str, job: Job, test: pd.DataFrame, truth: "pd.Series[int]") -> dict[str, Any]:
    warnings.simplefilter("ignore")
    fit = CONTENDERS[method](job)
    started = time.perf_counter()
    model = fit()
    seconds = time.perf_counter() - started
    probability = np.asarray(model.predict_proba(test), dtype=float)[:, 1]
    return {
        "f1": f1_score(truth, model.predict(test)),
        "auc": roc_auc_score(truth, probability),
        "log_loss": log_loss(truth, probability.clip(1e-4, 1 - 1e-4)),
        "validation_f1": getattr(model, "validation_score_", None),
        "seconds": round(seconds, 2),
    }


def _in_a_new_process(*arguments: Any) -> dict[str, Any]:
    """So that every fit pays for its own JVMs, and leaves nothing running."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    with ProcessPoolExecutor(1, context) as process:
        return process.submit(_measure, *arguments).result()


def _untimed(*arguments: Any) -> dict[str, Any]:
    """Ablations share their workers and many of their nodes, so their times would mean nothing."""
    return _measure(*arguments) | {"seconds": None}


def read_results(file: Path) -> pd.DataFrame:
    return pd.read_csv(file) if file.exists() else pd.DataFrame(columns=_COLUMNS)


def run_split(name: str, source: Path | str, seed: int, methods: list[str], out: Path) -> None:
    features, labels = data.load(source)
    if seed and len(labels) > _ONE_SPLIT_ABOVE_ROWS:
        return
    parts = train_test_split(
        range(len(labels)), test_size=1 / 3, stratify=labels, random_state=seed
    )
    train, test = map(sorted, parts)
    rows = (features.iloc[train], labels.iloc[train])
    with tempfile.TemporaryDirectory() as cache:
        for method in methods:
            stored = read_results(out)
            here = stored[(stored["dataset"] == name) & (stored["split"] == seed)]
            seconds = dict(zip(here["method"], here["seconds"], strict=True))
            if method in seconds:
                continue
            job = Job(*rows, seed, joblib.cpu_count(), seconds.get("autogluon"), cache)
            measure = _untimed if method in ABLATIONS else _in_a_new_process
            try:
                result = measure(method, job, features.iloc[test], labels.iloc[test])
            except Exception as error:
                click.echo(f"{name} {seed} {method}: not run: {error}", err=True)
                continue
            row = pd.DataFrame([{"dataset": name, "split": seed, "method": method, **result}])
            row[_COLUMNS].round(6).to_csv(out, mode="a", header=not out.exists(), index=False)
            click.echo(row.to_string(header=False, index=False), err=True)
