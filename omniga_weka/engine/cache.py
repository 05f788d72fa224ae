"""Node results by key: in memory, and on disk where the user names a folder."""

import errno
import json
import logging
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from omniga_weka.engine.tasks import NodeFit
from omniga_weka.weka.storage import Snapshot

logger = logging.getLogger(__name__)

MEMORY_BYTES = 2**30
DISK_BYTES = 8 * 2**30
_SPARE_BYTES = 256 * 2**20  # For the model, which may go to the same disk.


def _pack(fit: NodeFit) -> bytes:
    holds_rows = fit.snapshot.holds_rows if fit.snapshot else None
    head = json.dumps([fit.scores.shape, fit.refusal, holds_rows, fit.inputs]).encode()
    blob = fit.snapshot.blob if fit.snapshot else b""
    return b"".join([head, b"\n", fit.scores.astype("<f8").tobytes(), blob])


def _unpack(packed: bytes) -> NodeFit:
    head, _, body = packed.partition(b"\n")
    (rows, labels), refusal, holds_rows, *inputs = json.loads(head)
    end = 8 * rows * labels
    snapshot = None if holds_rows is None else Snapshot(body[end:], holds_rows)
    scores = np.frombuffer(body[:end], "<f8").reshape(rows, labels)
    return NodeFit(scores, snapshot, refusal, *inputs)


def _checksum(key: str, packed: bytes) -> int:
    return zlib.crc32(packed, zlib.crc32(key.encode()))


class DiskCache:
    """One SQLite file, which several runs may share. The oldest entries make way for new ones.

    It only saves time, so a failure is a warning, after which it is still read but not written.
    """

    def __init__(self, folder: Path, limit: int = DISK_BYTES) -> None:
        self._path = folder / "nodes.sqlite"
        self._limit = limit
        self._failed = False
        self._db: sqlite3.Connection | None = None
        with self._warning_on_failure():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path.touch(0o600)  # SQLite gives its logs the same mode.
            self._path.chmod(0o600)
            self._db = sqlite3.connect(
                self._path, timeout=60, isolation_level=None, check_same_thread=False
            )
            # A log that outlives a killed process, without a wait for the disk at each entry.
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS nodes (key TEXT UNIQUE, checksum INTEGER, fit BLOB);"
            )

    def get(self, key: str) -> NodeFit | None:
        query, row = "SELECT checksum, CAST(fit AS BLOB) FROM nodes WHERE key = ?", None
        with self._warning_on_failure():
            row = self._db.execute(query, [key]).fetchone() if self._db else None
        return _unpack(row[1]) if row and row[0] == _checksum(key, row[1] or b"") else None

    def put(self, key: str, fit: NodeFit) -> None:
        if self._failed or not self._db:
            return
        packed = _pack(fit)
        with self._warning_on_failure():
            disk = shutil.disk_usage(self._path.parent)
            if disk.free - 2 * len(packed) < min(_SPARE_BYTES, disk.total / 2):  # With its log.
                raise OSError(errno.ENOSPC, "the disk is nearly full")
            self._db.execute(
                "REPLACE INTO nodes VALUES (?,?,?)", [key, _checksum(key, packed), packed]
            )
            while _used_bytes(self._db) > self._limit and _drop_oldest(self._db):
                pass

    def close(self) -> None:
        if self._db:
            self._db.close()

    @contextmanager
    def _warning_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, UnicodeDecodeError) as error:  # SQLite quotes the damage.
            if not self._failed:
                logger.warning(
                    "The cache %s stores nothing more in this run: %s. The model will be the "
                    "same. Free some disk space, name another folder, or delete a damaged file.",
                    self._path,
                    getattr(error, "strerror", None) or error,
                )
            self._failed = True


def _used_bytes(db: sqlite3.Connection) -> int:
    query = (
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    return int(db.execute(query).fetchone()[0])


def _drop_oldest(db: sqlite3.Connection) -> bool:
    return db.execute("DELETE FROM nodes WHERE rowid = (SELECT min(rowid) FROM nodes)").rowcount > 0


class NodeCache:
    def __init__(self, folder: Path | None) -> None:
        self._memory: LRUCache[str, NodeFit] = LRUCache(MEMORY_BYTES, lambda fit: fit.size)
        self._disk = DiskCache(folder) if folder else None

    def get(self, key: str) -> NodeFit | None:
        fit = self._memory.get(key)
        if fit is None and self._disk and (fit := self._disk.get(key)):
            self._remember(key, fit)
        return fit

    def put(self, key: str, fit: NodeFit) -> None:
        self._remember(key, fit)
        if self._disk:
            self._disk.put(key, fit)

    def close(self) -> None:
        if self._disk:
            self._disk.close()

    def _remember(self, key: str, fit: NodeFit) -> None:
        if fit.size <= MEMORY_BYTES:
            self._memory[key] = fit
