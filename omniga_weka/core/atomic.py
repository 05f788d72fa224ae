"""Writing a file so that it is either complete or as it was before."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from omniga_weka.core.errors import InputError, ResourceError

_MACHINE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)
# On Windows, a file that is open elsewhere fails as if it were forbidden.
_IN_USE = "it is protected or in use. If a program such as Excel has it open, close it there"


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a binary file that replaces `path` only if the block ends without an error."""
    target = Path(path)
    with _clear_errors(target):
        if _is_stream(target):
            with target.open("wb") as file:
                yield file
        else:
            real = target.resolve()
            with _draft_of(real) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
                file.close()  # Windows renames no open file.
                with _meaning(_IN_USE):
                    Path(file.name).replace(real)


def check_writable(target: Path) -> None:
    """Raise now what `atomic_write` would later. Only a try shows what a folder allows."""
    with _clear_errors(target):
        if not _is_stream(target):
            with _draft_of(target.resolve()):
                pass
        elif not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "permission denied")


def _is_stream(target: Path) -> bool:
    """A pipe or a device such as /dev/stdout must be written to, never replaced."""
    return target.exists() and not target.is_file()


@contextmanager
def _draft_of(target: Path) -> Iterator[BinaryIO]:
    if target.exists():
        if not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "the file is read-only")
        with _meaning(_IN_USE):
            target.open("ab").close()
    # Not tempfile, whose files ignore the umask and stay unreadable to colleagues.
    draft = target.with_name(f".omniga-{secrets.token_hex(8)}.tmp")
    with _meaning("its folder is read-only"):
        file = draft.open("xb")
    try:
        with file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _meaning(reason: str) -> Iterator[None]:
    """Says why permission was denied."""
    try:
        yield
    except PermissionError as error:
        raise PermissionError(errno.EACCES, reason) from error


@contextmanager
def _clear_errors(target: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        kind = ResourceError if error.errno in _MACHINE_FAULTS else InputError
        missing = isinstance(error, FileNotFoundError | NotADirectoryError)
        reason = "its folder does not exist" if missing else error.strerror or str(error)
        raise kind(f"Cannot write {target}: {reason[:1].lower()}{reason[1:]}.") from error
