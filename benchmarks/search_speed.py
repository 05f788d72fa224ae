"""What reuse and a second worker save in the paper's protocol, and where a worker's time goes.

Usage: python -m benchmarks.search_speed FILE.arff [FILE.arff ...]
The last file, which should have 1,000 rows or more, also serves for the figures on workers.
"""

import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split

from omniga_weka import OmniGAClassifier, WekaClassifier, read_table
from omniga_weka.engine.pool import stop_idle_workers

SHORT = {"generations": 1}
TWO_STRINGS = {
    "population": 2,
    "generations": 0,
    "addons": [],
    "mutation": [0],
    "forest_sizes": [1],
}


class Timed:
    def __init__(self, file: str, settings: dict[str, Any], **parameters: Any) -> None:
        X, y = read_table(file)
        X, test, y, _ = train_test_split(X, y, test_size=1 / 3, stratify=y, random_state=0)
        model = OmniGAClassifier("paper", settings={"paper": settings}, **parameters)
        model.set_params(progress=lambda _, total: setattr(self, "strings", total))
        started, own_started = time.perf_counter(), time.process_time()
        model.fit(X, y)
        self.seconds = time.perf_counter() - started
        self.own_seconds = time.process_time() - own_started
        self.work = model.work_
        self.probabilities = model.predict_proba(test)


def start_up_seconds() -> float:
    """What a new process with a new JVM costs before it has done any real training."""
    stop_idle_workers()
    started = time.perf_counter()
    WekaClassifier().fit(np.arange(4.0)[:, np.newaxis], [0, 0, 1, 1])
    return time.perf_counter() - started


def seconds_in_a_new_process(file: str, samples: int = 4) -> float:
    """A string's cost with a cold JVM: one start, and half the rest of a two-string search."""
    costs = []
    for seed in range(samples):
        start = start_up_seconds()
        costs.append(start + Timed(file, TWO_STRINGS, n_jobs=1, random_state=seed).seconds / 2)
    return float(np.mean(costs))


def main(files: list[str]) -> None:
    Timed(files[0], SHORT, n_jobs=2)  # Warms the workers.
    ratios, runs = [], {}
    for file in files:
        reused = runs[file] = Timed(file, {}, n_jobs=2)
        afresh = Timed(file, {}, n_jobs=2, reuse=False)
        assert np.array_equal(reused.probabilities, afresh.probabilities)
        ratios.append(afresh.seconds / reused.seconds)
        print(
            f"{Path(file).name}: {reused.seconds:.1f} s and {reused.work.nodes_trained} nodes; "
            f"without reuse {afresh.seconds:.1f} s and {afresh.work.nodes_trained}: "
            f"{ratios[-1]:.1f} times, with identical probabilities",
            flush=True,
        )
    print(f"median: {median(ratios):.1f} times")

    short = [Timed(files[-1], SHORT, n_jobs=count).seconds for count in (1, 2)]
    print(f"over one generation, 2 workers are {short[0] / short[1]:.2f} times as fast as 1")
    two = runs[files[-1]]
    work = two.work
    print(f"Weka's training and scoring: {work.weka_seconds / (2 * two.seconds):.0%} of their time")
    print(
        f"up to {work.most_in_flight} nodes ready at once; a node takes Weka "
        f"{1000 * work.weka_seconds / work.nodes_trained:.1f} ms and the coordinator "
        f"{1000 * two.own_seconds / work.nodes_trained:.2f} ms"
    )
    for file, run in runs.items():
        ratio = run.strings * seconds_in_a_new_process(file) / 2 / run.seconds
        print(f"{Path(file).name}: a process for each string takes about {ratio:.0f} times as long")


if __name__ == "__main__":
    main(sys.argv[1:])
