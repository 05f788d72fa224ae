"""Each contender trains on a job's rows, and gives probabilities for its test rows."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.accuracy import ours, peers
from benchmarks.accuracy.data import Job

Contender = Callable[[Job], dict]


def in_a_new_process(checkout: Path, job: Job, **parameters) -> dict:
    """So that a fit pays for its own JVMs, and leaves nothing running."""
    done = subprocess.run(
        [sys.executable, "-P", ours.__file__],
        input=pickle.dumps((job.features, job.classes, job.test, job.seed, parameters)),
        env=os.environ | {"PYTHONPATH": str(checkout.resolve())},
        stdout=subprocess.PIPE,
        check=True,
    )
    return pickle.loads(done.stdout)


def _warm(job: Job, **parameters) -> dict:
    """These fits share their workers and many of their nodes, so their times would mean nothing."""
    return ours.measure(job.features, job.classes, job.test, job.seed, parameters, timed=False)


def _timed(peer: Contender, job: Job) -> dict:
    started, used = time.perf_counter(), time.process_time()
    result = peer(job)
    return result | {
        "seconds": time.perf_counter() - started,
        "cpu_seconds": time.process_time() - used,
    }


def contenders(released: Path | None, cache: str, timed: bool = True) -> dict[str, Contender]:
    own = (
        partial(in_a_new_process, Path(__file__).parents[2])
        if timed
        else partial(_warm, cache=cache)
    )

    def variant(**settings) -> Contender:
        return partial(_warm, settings={"cv": settings}, cache=cache)

    return {
        "cv": own,
        **({"released": partial(in_a_new_process, released)} if released else {}),
        "catboost": partial(_timed, peers.catboost),
        "forest": partial(_timed, peers.forest),
        "breeding": variant(generations=1),
        "random-search": variant(generations=1, random_search=True),
        "single-nodes": variant(depth=1),
        "readable": partial(own, protocol="readable", max_terms=peers.TERMS),
        "lasso": peers.lasso,
        "figs": peers.figs,
        "greedy": peers.greedy,
    }


TWO_CLASSES_ONLY = ("readable", "lasso", "figs", "greedy")
