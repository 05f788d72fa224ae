"""Node results by key: in memory, and on disk where the user names a folder."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from omniga_weka.core.errors import ResourceError
from omniga_weka.engine.tasks import NodeFit
from omniga_weka.weka.storage import Snapshot

MEMORY_BYTES = 2**30
DISK_BYTES = 8 * 2**30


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
    """One SQLite file, which several runs may share. The oldest entries make way for new ones."""

    def __init__(self, folder: Path, limit: int = DISK_BYTES) -> None:
        self._path = folder / "nodes.sqlite"
        self._limit = limit
        with self._clear_errors():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._db = sqlite3.connect(
                self._path, timeout=600, isolation_level=None, check_same_thread=False
            )
            # A log that outlives a killed process, without a wait for the disk at each entry.
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS nodes (key TEXT UNIQUE, checksum INTEGER, fit BLOB);"
            )

    def get(self, key: str) -> NodeFit | None:
        with self._clear_errors():
            query = "SELECT checksum, CAST(fit AS BLOB) FROM nodes WHERE key = ?"
            row = self._db.execute(query, [key]).fetchone()
        return _unpack(row[1]) if row and row[0] == _checksum(key, row[1] or b"") else None

    def put(self, key: str, fit: NodeFit) -> None:
        packed = _pack(fit)
        with self._clear_errors():
            self._db.execute(
                "REPLACE INTO nodes VALUES (?,?,?)", [key, _checksum(key, packed), packed]
            )
            while self._used_bytes() > self._limit and self._drop_oldest():
                pass

    def close(self) -> None:
        self._db.close()

    def _used_bytes(self) -> int:
        query = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        return int(self._db.execute(query).fetchone()[0])

    def _drop_oldest(self) -> bool:
        query = "DELETE FROM nodes WHERE rowid = (SELECT min(rowid) FROM nodes)"
        return self._db.execute(query).rowcount > 0

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise ResourceError(
                f"The cache {self._path} cannot be used: {error}. Free some disk space, name "
                "another folder, or delete the file if it is damaged."
            ) from None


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
