"""One fit of OmniGA, with its costs. As a script it needs nothing of this checkout, so that it can
also measure an earlier release: a pickled request comes in on stdin, and the result goes to stdout.
"""

import pickle
import sys
import tempfile
import time
import warnings
from pathlib import Path

import psutil

from omniga_weka import OmniGAClassifier

SCORED_ROWS = 5000


def _cpu_seconds() -> float:
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in [own, *own.children(recursive=True)])


def measure(features, classes, test, seed, parameters, timed):
    model = OmniGAClassifier(random_state=seed, positive=1, **parameters)
    started, used = time.perf_counter(), _cpu_seconds()
    with warnings.catch_warnings(action="ignore"):
        model.fit(features, classes, keep=list(features.columns))
        costs = {"seconds": time.perf_counter() - started, "cpu_seconds": _cpu_seconds() - used}
        result = {"probabilities": model.predict_proba(test), "labels": model.predict(test)}
        if not timed:
            return result
        many = test.sample(SCORED_ROWS, replace=True, random_state=0)
        model.predict_proba(many)  # Every worker then holds the model.
        started = time.perf_counter()
        model.predict_proba(many)
        costs["scoring_seconds"] = time.perf_counter() - started
    with tempfile.TemporaryDirectory() as folder:
        model.save(file := Path(folder, "model"))
        return result | costs | {"kilobytes": file.stat().st_size / 1000}


if __name__ == "__main__":
    pickle.dump(measure(*pickle.load(sys.stdin.buffer), timed=True), sys.stdout.buffer)
