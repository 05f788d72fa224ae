"""Trained Weka models in transit: bytes in the user's process, live objects in a worker."""

import hashlib
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from omniga_weka.core.model import Blobs
from omniga_weka.core.table import Floats, Schema
from omniga_weka.engine.pool import Shared, call
from omniga_weka.weka import learning, storage

header = lru_cache(maxsize=32)(learning.header_of)


class StoredNodes(Blobs):
    """Serialised models by name. A worker restores each once, when it first needs it."""

    def __init__(self, blobs: Mapping[str, bytes]) -> None:
        super().__init__(blobs)
        digest = hashlib.sha256()
        for name, blob in sorted(self.blobs.items()):
            digest.update(f"{name}:{len(blob)}:".encode())
            digest.update(blob)
        self._digest = digest.hexdigest()
        self._live: dict[str, Any] = {}

    def share(self) -> "Shared[StoredNodes]":
        return Shared(self._digest, self, sum(map(len, self.blobs.values())))

    def restore_all(self) -> None:
        for name in self.blobs:
            self._restored(name)

    def score(self, name: str, schema: Schema, values: Floats) -> Floats:
        return learning.score(self._restored(name), header(schema), values)

    def _restored(self, name: str) -> Any:
        if name not in self._live:
            self._live[name] = storage.restore(self.blobs[name])
        return self._live[name]


def check_blobs(blobs: Mapping[str, bytes]) -> None:
    """Raise WekaError unless each is a whole Weka classifier within the class allow-list."""
    if blobs:
        call(StoredNodes.restore_all, StoredNodes(blobs).share())
