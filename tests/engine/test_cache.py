import resource
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from omniga_weka import OmniGAClassifier
from omniga_weka.engine import tasks
from omniga_weka.engine.cache import DiskCache
from omniga_weka.engine.tasks import Inherited, NodeFit, NodeTask, Partition, WekaLearner
from omniga_weka.weka.storage import Snapshot

FIT = NodeFit(np.ones((1000, 2)))


@given(arrays(float, (5, 2)), st.none() | st.binary(), st.none() | st.text())
def test_an_entry_comes_back_as_it_went_in(tmp_path_factory, scores, blob, refusal):
    snapshot = None if blob is None else Snapshot(blob, holds_rows=len(blob) > 3)
    with closing(DiskCache(tmp_path_factory.getbasetemp() / "round trip")) as cache:
        cache.put("key", NodeFit(scores, snapshot, refusal))
        back = cache.get("key")
    assert (back.scores.tobytes(), back.snapshot, back.refusal) == (
        scores.tobytes(),
        snapshot,
        refusal,
    )


def test_two_runs_share_a_cache(tmp_path):
    with closing(DiskCache(tmp_path)) as first, closing(DiskCache(tmp_path)) as second:
        first.put("a", FIT)
        second.put("b", FIT)
        assert first.get("b")
        assert second.get("a")


def test_a_damaged_entry_is_a_miss(tmp_path):
    with closing(DiskCache(tmp_path)) as cache:
        cache.put("a", FIT)
        with closing(sqlite3.connect(tmp_path / "nodes.sqlite")) as db, db:
            (packed,) = db.execute("SELECT fit FROM nodes").fetchone()
            db.execute("UPDATE nodes SET fit = ?", [packed[:-1] + b"\0"])
        assert cache.get("a") is None


def test_a_damaged_file_is_named_once(tmp_path, caplog):
    (tmp_path / "nodes.sqlite").write_bytes(b"not a database" * 100)
    with closing(DiskCache(tmp_path)) as cache:
        cache.put("a", FIT)
        assert cache.get("a") is None
    (message,) = caplog.messages
    assert "nodes.sqlite" in message and "delete" in message


def test_damaged_pages_change_no_model(tmp_path, noisy_table, small_search, caplog):
    table = noisy_table()
    search = OmniGAClassifier("paper", settings=small_search, generations=0, cache=tmp_path)
    expected = search.fit(table.values, table.classes).predict_proba(table.values)
    whole = (tmp_path / "nodes.sqlite").read_bytes()
    (tmp_path / "nodes.sqlite").write_bytes(whole[:16384].ljust(len(whole), b"\xff"))
    assert np.array_equal(
        search.fit(table.values, table.classes).predict_proba(table.values), expected
    )
    assert "malformed" in caplog.text


def test_only_its_owner_can_read_it(tmp_path):
    (tmp_path / "nodes.sqlite").touch(0o644)
    for folder in (tmp_path, tmp_path / "new"):
        with closing(DiskCache(folder)) as cache:
            cache.put("a", FIT)
            modes = [file.stat().st_mode & 0o777 for file in folder.glob("nodes.*")]
        assert modes == [0o600] * 3


def test_it_leaves_room_for_the_model(tmp_path, monkeypatch, caplog):
    nearly_full = shutil.disk_usage(tmp_path)._replace(free=2**20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    with closing(DiskCache(tmp_path)) as cache:
        cache.put("a", FIT)
        assert cache.get("a") is None
    assert "nearly full" in caplog.text


def test_the_oldest_entries_make_way(tmp_path):
    with closing(DiskCache(tmp_path, limit=200_000)) as cache:
        for number in range(100):
            cache.put(str(number), FIT)
        assert cache.get("0") is None
        assert cache.get("99")
    assert (tmp_path / "nodes.sqlite").stat().st_size < 300_000


def test_a_full_disk_is_a_warning_and_damages_nothing(tmp_path, caplog):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with closing(DiskCache(tmp_path)) as cache:
        cache.put("small", FIT)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limits[1]))
        try:
            cache.put("large", NodeFit(np.ones((200_000, 2))))
            assert cache.get("small")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    with closing(DiskCache(tmp_path)) as cache:
        assert np.array_equal(cache.get("small").scores, FIT.scores)
        assert cache.get("large") is None
    assert "disk space" in caplog.text


def test_whatever_can_change_a_result_changes_the_key(noisy_table, monkeypatch):
    table, rows = noisy_table(), np.arange(50)
    task = NodeTask(WekaLearner("weka.classifiers.trees.J48", ("-M", "2")), rows)

    def key(table=table, count=100, task=task):
        return task.key(Partition(table, count).share().key)

    keys = [
        key(),
        key(count=99),
        key(replace(table, values=table.values + 1e-12)),
        key(replace(table, classes=1 - table.classes)),
        key(replace(table, weights=table.weights * 2)),
        key(replace(table, schema=replace(table.schema, labels=("Well", "ill")))),
        key(task=replace(task, learner=replace(task.learner, options=("-M", "3")))),
        key(task=replace(task, rows=rows + 1)),
        key(task=replace(task, smote_percent=100.0)),
        key(task=replace(task, row_limit=20)),
        key(task=replace(task, inherited=Inherited(np.zeros(100), 0.0))),
        key(task=replace(task, inherited=Inherited(np.zeros(100), 0.1))),
        key(task=replace(task, inherited=Inherited(np.ones(100), 0.0))),
    ]
    assert key(noisy_table()) == keys[0]
    real = tasks.versions()
    for name in ("weka", "omniga-weka"):
        monkeypatch.setattr(tasks, "versions", lambda name=name: real | {name: "other"})
        keys.append(key())
    assert len(set(keys)) == len(keys)
