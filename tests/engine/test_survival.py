"""No lost work, and no changed result, whatever happens to a run."""

import json
import logging
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import psutil
import pytest
from distributed import LocalCluster

from omniga_weka import InputError, OmniGAClassifier, ResourceError, WekaClassifier, load
from omniga_weka.engine import pool

RUNAWAY = {
    "classname": "weka.classifiers.functions.MultilayerPerceptron",
    "options": "-N 1000000000",
}
SCRIPT = """
import json, os, signal, sys, numpy as np
from omniga_weka import OmniGAClassifier
folder, parameters, number, after = sys.argv[1], json.loads(sys.argv[2]), *map(int, sys.argv[3:])
def progress(done, total):
    if done == after:
        print("signalling", flush=True)
        os.kill(os.getpid(), number)
data = np.load(f"{folder}/data.npz")
OmniGAClassifier(progress=progress, **parameters).fit(data["X"], data["y"]).save(f"{folder}/model")
"""


@pytest.fixture(scope="module")
def data(noisy_table):
    table = noisy_table()
    return table.values, table.classes


@pytest.fixture(scope="module")
def parameters(small_search):
    return {"protocol": "paper", "settings": small_search, "n_jobs": 2}


@pytest.fixture(scope="module")
def unbroken(data, parameters):
    return OmniGAClassifier(**parameters).fit(*data)


def assert_same(model, other, X):
    first, second = (json.dumps(each.fitted_.manifest()["model"]) for each in (model, other))
    assert first == second
    assert np.array_equal(model.predict_proba(X), other.predict_proba(X))


def start(folder, data, parameters, number, after):
    """A fit in another process, which sends itself a signal after some strings."""
    np.savez(folder / "data.npz", X=data[0], y=data[1])
    arguments = [folder, json.dumps(parameters), str(int(number)), str(after)]
    return psutil.Popen([sys.executable, "-c", SCRIPT, *arguments], stdout=subprocess.PIPE)


def with_runaway(small_search):
    first = [[{"learner": name}] for name in ("Runaway", "Logistic", "J48")]
    cv = {"population": 3, "folds": 2, "first_generation": first, "learners": {"Runaway": RUNAWAY}}
    unlisted = small_search["cv"]["learners"].keys() | {"NaiveBayes"}
    cv["learners"] |= {name: {"enabled": False} for name in unlisted}
    return {"settings": {"cv": cv}, "n_jobs": 3}


def workers_of(process):
    return [each for each in process.children() if "engine.worker" in " ".join(each.cmdline())]


def test_a_killed_run_resumes_where_it_was(tmp_path, data, parameters, unbroken):
    parameters = parameters | {"cache": str(tmp_path / "cache")}
    assert start(tmp_path, data, parameters, signal.SIGKILL, after=90).wait() == -signal.SIGKILL
    with closing(sqlite3.connect(tmp_path / "cache" / "nodes.sqlite")) as db:
        (kept,) = db.execute("SELECT count(*) FROM nodes").fetchone()

    resumed = OmniGAClassifier(**parameters).fit(*data)
    whole = unbroken.work_.nodes_trained
    assert kept > 0.3 * whole
    assert kept + resumed.work_.nodes_trained < 1.1 * whole
    assert_same(resumed, unbroken, data[0])


def test_more_generations_extend_a_finished_run(tmp_path, data, parameters, unbroken):
    OmniGAClassifier(generations=1, cache=tmp_path, **parameters).fit(*data)
    extended = OmniGAClassifier(cache=tmp_path, **parameters).fit(*data)
    assert 0 < extended.work_.nodes_trained < 0.6 * unbroken.work_.nodes_trained
    assert_same(extended, unbroken, data[0])


def test_without_a_cache_only_the_model_reaches_the_disk(tmp_path, data, parameters, monkeypatch):
    for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert start(tmp_path, data, parameters | {"generations": 0}, 0, after=0).wait() == 0
    assert sorted(file.name for file in tmp_path.rglob("*")) == ["data.npz", "model"]


def test_a_killed_worker_is_replaced(data, parameters, unbroken):
    killed = []

    def kill_workers(done, total):
        if done == 40:
            killed.extend(workers_of(psutil.Process()))
            for worker in killed:
                worker.kill()

    assert_same(OmniGAClassifier(progress=kill_workers, **parameters).fit(*data), unbroken, data[0])
    assert killed


def test_no_busy_worker_outlives_its_parent(tmp_path, data, small_search):
    parent = start(tmp_path, data, with_runaway(small_search), signal.SIGSTOP, after=2)
    assert parent.stdout.readline()
    workers = workers_of(parent)
    parent.kill()
    parent.wait()
    deadline = time.monotonic() + 30
    while (alive := [w for w in workers if w.is_running() and w.status() != "zombie"]) and (
        time.monotonic() < deadline
    ):
        time.sleep(0.1)
    for worker in alive:
        worker.kill()
    assert workers
    assert not alive


def test_ctrl_c_saves_the_best_model_so_far_and_it_can_be_repeated(tmp_path, data, parameters):
    assert start(tmp_path, data, parameters, signal.SIGINT, after=60).wait() == 0
    stopped = load(tmp_path / "model")
    assert stopped.search_["stopped_at"]
    repeated = OmniGAClassifier(stop_at=stopped.search_["stopped_at"], **parameters).fit(*data)
    assert_same(repeated, stopped, data[0])


def test_a_second_ctrl_c_stops_at_once(data, parameters):
    messages = []

    class PressAgain(logging.Handler):
        def emit(self, record):
            messages.append(record.getMessage())
            os.kill(os.getpid(), signal.SIGINT)

    def press(done, total):
        if done == 30:
            os.kill(os.getpid(), signal.SIGINT)

    logger, handler = logging.getLogger("omniga_weka"), PressAgain()
    logger.addHandler(handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            OmniGAClassifier(progress=press, **parameters).fit(*data)
    finally:
        logger.removeHandler(handler)
    assert "Ctrl-C again" in messages[0]


def test_a_time_limit_ends_a_runaway_fit_and_the_run_can_be_repeated(data, small_search):
    parameters = with_runaway(small_search)
    OmniGAClassifier(stop_at=[[[0, [1, 2]]]], **parameters).fit(*data)  # Starts the workers.
    stopped = OmniGAClassifier(time_limit=4, **parameters).fit(*data)
    assert stopped.search_["stopped_at"] == [[[0, [1, 2]]]]
    repeated = OmniGAClassifier(stop_at=stopped.search_["stopped_at"], **parameters).fit(*data)
    assert_same(repeated, stopped, data[0])


def test_a_time_limit_too_short_for_any_tree_is_an_error(data):
    with pytest.raises(InputError, match="time limit"):
        OmniGAClassifier(time_limit=1e-6).fit(*data)


def test_a_refused_node_is_reported_and_the_search_goes_on(data, small_search, caplog):
    nominal_only = {"Id3": {"classname": "weka.classifiers.trees.Id3"}}
    cv = small_search["cv"] | {"learners": small_search["cv"]["learners"] | nominal_only}
    model = OmniGAClassifier(settings={"cv": cv}).fit(*data)
    assert "Weka refused a node" in caplog.text
    assert "Id3" in caplog.text
    assert "Id3" not in str(model)
    assert model.score(*data) > 0.7


def test_a_full_heap_is_tried_again_or_fails_the_run(monkeypatch):
    X, y = np.random.RandomState(0).normal(size=(20, 3500)), np.arange(20) % 2
    logistic = WekaClassifier("weka.classifiers.functions.Logistic", "-M 1")  # About 200 MB.
    expected = logistic.fit(X, y).predict_proba(X)

    monkeypatch.setattr(pool, "_core_count", lambda: 10_000)  # Leaves the JVM's least, 128 MB.
    assert np.array_equal(logistic.fit(X, y).predict_proba(X), expected)
    monkeypatch.setattr(pool, "_ALL_HEAPS_PERCENT", 0.01)
    with pytest.raises(ResourceError, match="out of memory"):
        logistic.fit(X, y)


def test_a_dask_cluster_gives_the_local_result(data, parameters, unbroken):
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        remote = OmniGAClassifier(scheduler=cluster.scheduler_address, **parameters).fit(*data)
    assert_same(remote, unbroken, data[0])
