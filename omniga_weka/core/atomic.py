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


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a binary file that replaces `path` only if the block ends without an error."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            # A pipe or a device such as /dev/stdout must be written to, never replaced.
            with target.open("wb") as file:
                yield file
        else:
            with _replacing(target.resolve()) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        kind = ResourceError if error.errno in _MACHINE_FAULTS else InputError
        missing = isinstance(error, FileNotFoundError)
        reason = "its folder does not exist" if missing else (error.strerror or str(error)).lower()
        raise kind(f"Cannot write {target}: {reason}.") from error


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    # Not tempfile, whose files ignore the umask and stay unreadable to colleagues.
    draft = target.with_name(f".omniga-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                if not os.access(target, os.W_OK):
                    raise PermissionError(errno.EACCES, "the file is read-only")
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
