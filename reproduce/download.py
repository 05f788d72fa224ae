"""Finding a public dataset: in the user's folder, in the cache, or at its source."""

import logging
import shutil
import socket
import ssl
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote_plus, urlsplit

import pooch

T = TypeVar("T")
logger = logging.getLogger(__name__)

BUNDLED = Path(__file__).parent / "data"
_PATIENCE_SECONDS = (10, 30)  # To connect, and for each part of the reply.
_PAUSES_SECONDS = (1, 3)  # Before the second try and the third.
_SILENT = "the host did not answer in time"


class UnavailableError(Exception):
    """A dataset cannot be had. The message says why."""


def default_cache() -> Path:
    return Path(pooch.os_cache("omniga-weka"))


def file_name(url: str) -> str:
    return unquote_plus(urlsplit(url).path.rpartition("/")[2])


@dataclass
class Fetcher:
    """`read` parses a file, and raises UnavailableError if it holds the wrong values."""

    data_dir: Path | None
    downloads: Path
    offline: bool
    _silent_hosts: set[str] = field(default_factory=set)

    def local(self, names: Iterable[str]) -> Path | None:
        """The first of these files in the data folder or its subfolders, else a bundled one."""
        names = [name.lower() for name in names]
        patterns = [(self.data_dir, "*"), (self.data_dir, "*/*"), (BUNDLED, "*")]
        for folder, pattern in patterns:
            files = sorted(folder.glob(pattern), reverse=True) if folder else []
            by_name = {file.name.lower(): file for file in files}
            for name in names:
                if name in by_name:
                    return by_name[name]
        return None

    def remote(self, url: str, read: Callable[[Path], T]) -> T:
        """Only a download that `read` accepts is cached, and a damaged copy is fetched again."""
        cached = self.downloads / file_name(url)
        if cached.exists():
            try:
                return read(cached)
            except UnavailableError:
                cached.unlink()
        if self.offline:
            raise UnavailableError("not in --data-dir, and this run downloads nothing")
        self.downloads.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.downloads) as folder:
            draft = Path(folder, cached.name)
            self._download(url, draft)
            result = read(draft)
            shutil.move(draft, cached)
        return result

    def _download(self, url: str, file: Path) -> None:
        host = urlsplit(url).netloc
        if host in self._silent_hosts:
            raise UnavailableError(f"did not try {url}: its host was silent earlier in this run")
        for pause in (*_PAUSES_SECONDS, None):
            try:
                pooch.HTTPDownloader(timeout=_PATIENCE_SECONDS)(url, str(file), None)
                return
            except OSError as error:
                cause, may_pass = _diagnosis(error)
                if pause is None or not may_pass:
                    if cause == _SILENT:
                        self._silent_hosts.add(host)
                    raise UnavailableError(f"could not download {url}: {cause}") from error
            logger.warning("Trying %s again: %s.", host, cause)
            time.sleep(pause)


def _diagnosis(error: BaseException) -> tuple[str, bool]:
    """Why a download failed, and whether another try might succeed."""
    if (response := getattr(error, "response", None)) is not None:
        status = response.status_code
        return f"the host answered {status}", status >= 500 or status in (408, 429)
    while error.__context__:  # The HTTP libraries wrap the cause in several errors of their own.
        error = error.__context__
    match error:
        case ssl.SSLCertVerificationError():
            advice = "if your network has its own authority, name its file in REQUESTS_CA_BUNDLE"
            return (
                f"the host's certificate is not trusted ({error.verify_message}); {advice}",
                False,
            )
        case TimeoutError():
            return _SILENT, True
        case socket.gaierror():
            return "the host's name was not found; is this machine online?", True
        case OSError(strerror=str(reason)):
            return reason, True
    return f"the reply broke off ({error!r})", True
