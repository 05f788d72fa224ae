"""The model file: a zip of one JSON manifest and Weka's serialised nodes. It holds no pickle."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from omniga_weka.core.atomic import atomic_write
from omniga_weka.core.errors import InputError, OmniGAError
from omniga_weka.core.limits import MAX_MANIFEST_BYTES, MAX_MODEL_BYTES
from omniga_weka.core.migration import from_format_1

FORMAT = "omniga-weka model"
FORMAT_VERSION = 2
_MANIFEST = "manifest.json"
_NODES = "nodes/"


def write(path: str | os.PathLike[str], content: dict[str, Any], blobs: dict[str, bytes]) -> None:
    manifest = json.dumps(content, allow_nan=False).encode()
    nodes = {_NODES + name: blob for name, blob in sorted(blobs.items())}
    _check_size(path, len(manifest), sum(map(len, nodes.values())))
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, member in {_MANIFEST: manifest, **nodes}.items():
            # A ZipInfo of our own carries no clock time, so equal models give equal files.
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, member, zipfile.ZIP_DEFLATED)


def read(path: str | os.PathLike[str]) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The manifest, in the current format, and the nodes."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"cannot read {path}: {str(error.strerror).lower()}") from error
    with file, reporting_damage(path):
        if file.read(2) != b"PK":
            raise _foreign(path)
        archive = zipfile.ZipFile(file)
        if _MANIFEST not in archive.namelist():
            raise _foreign(path)
        unpacked = sum(entry.file_size for entry in archive.infolist())
        _check_size(path, archive.getinfo(_MANIFEST).file_size, unpacked)
        manifest = json.loads(_member(archive, _MANIFEST))
        if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
            raise _foreign(path)
        if (version := manifest["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{path} is in model format {version}, newer than format {FORMAT_VERSION} that "
                "this release reads; upgrade omniga-weka"
            )
        blobs = {name: _member(archive, _NODES + name) for name in set(manifest["nodes"])}
        return (from_format_1(manifest) if version == 1 else manifest), blobs


@contextmanager
def reporting_damage(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn whatever a malformed file makes a parser raise into one plain error."""
    try:
        yield
    except OmniGAError:
        raise
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(ArithmeticError, AttributeError, LookupError, TypeError, ValueError),
    ) as error:
        raise InputError(
            f"{path} is truncated or damaged; copy it again, or train the model again"
        ) from error


def _foreign(path: str | os.PathLike[str]) -> InputError:
    return InputError(f"{path} is not an omniga-weka model file, such as `omniga train` writes")


def _check_size(path: str | os.PathLike[str], manifest: int, whole: int) -> None:
    for part, size, limit in (
        ("manifest", manifest, MAX_MANIFEST_BYTES),
        ("model", whole, MAX_MODEL_BYTES),
    ):
        if size > limit:
            raise InputError(
                f"{path}: the unpacked {part} takes {size >> 20:,} MiB, "
                f"and the limit is {limit >> 20:,} MiB"
            )


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    # Only these two methods, and only a sized read, stop unpacking at the declared size.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed by an unknown method")
    with archive.open(entry) as member:
        return member.read(entry.file_size + 1)
