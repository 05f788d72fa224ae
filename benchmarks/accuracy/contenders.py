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
_BRED = {"generations": 1}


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


def _variant(cache: str, **settings) -> Contender:
    """Variants share their workers and many of their nodes, so their times would mean nothing."""
    parameters = {"settings": {"cv": settings}, "cache": cache}
    return lambda job: ours.measure(
        job.features, job.classes, job.test, job.seed, parameters, timed=False
    )


def _timed(peer: Contender, job: Job) -> dict:
    started, used = time.perf_counter(), time.process_time()
    result = peer(job)
    return result | {
        "seconds": time.perf_counter() - started,
        "cpu_seconds": time.process_time() - used,
    }


def contenders(released: Path | None, cache: str) -> dict[str, Contender]:
    here = Path(__file__).parents[2]
    return {
        "cv": partial(in_a_new_process, here),
        **({"released": partial(in_a_new_process, released)} if released else {}),
        "catboost": partial(_timed, peers.catboost),
        "forest": partial(_timed, peers.forest),
        "first-generation": _variant(cache, generations=0),
        "breeding": _variant(cache, **_BRED),
        "random-search": _variant(cache, **_BRED, random_search=True),
        "single-nodes": _variant(cache, depth=1),
        "readable": partial(in_a_new_process, here, protocol="readable", max_terms=peers.TERMS),
        "lasso": peers.lasso,
        "figs": peers.figs,
        "greedy": peers.greedy,
    }


TWO_CLASSES_ONLY = ("readable", "lasso", "figs", "greedy")
