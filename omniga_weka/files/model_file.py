"""The model file: a zip of one JSON manifest and Weka's serialised nodes. It holds no pickle."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from omniga_weka.data.errors import InputError, OmniGAError
from omniga_weka.data.layout import Layout, Notation
from omniga_weka.data.limits import MAX_MANIFEST_BYTES, MAX_MODEL_BYTES
from omniga_weka.data.model import ModelData
from omniga_weka.data.names import spell
from omniga_weka.data.table import Column, Schema
from omniga_weka.files.atomic import atomic_write

FORMAT = "omniga-weka model"
FORMAT_VERSION = 2
_MANIFEST = "manifest.json"
_NODES = "nodes/"
_LABEL_TYPES = {"O": object, "U": str, "b": bool, "i": np.int64, "u": np.uint64, "f": np.float64}


@dataclass(frozen=True, eq=False)
class SavedModel:
    method: str
    versions: dict[str, str]
    seed: int
    parameters: dict[str, Any]
    schema: Schema
    layout: Layout
    classes: NDArray[Any]
    data: ModelData


def manifest_of(saved: SavedModel) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "method": saved.method,
        "versions": saved.versions,
        "seed": saved.seed,
        "parameters": saved.parameters,
        "schema": asdict(saved.schema),
        "layout": asdict(saved.layout),
        "classes": {"kind": saved.classes.dtype.kind, "values": saved.classes.tolist()},
        "nodes": sorted(saved.data.blobs),
        "model": saved.data.manifest,
    }


def write_model(saved: SavedModel, path: str | os.PathLike[str]) -> None:
    manifest = json.dumps(manifest_of(saved), allow_nan=False).encode()
    nodes = {_NODES + name: blob for name, blob in sorted(saved.data.blobs.items())}
    _check_size(path, len(manifest), sum(map(len, nodes.values())))
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in {_MANIFEST: manifest, **nodes}.items():
            # A ZipInfo of our own carries no clock time, so equal models give equal files.
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)


def read_model(path: str | os.PathLike[str]) -> SavedModel:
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
        return _parse(_migrated(manifest), blobs)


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


def _migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    """A manifest of any earlier format, in the current one."""
    if manifest["format_version"] == 1:
        # With no notations, each file is read by what it shows itself, as format 1 read it.
        manifest["layout"] |= {"notations": {}, "missing": [], "copies_grouped": False}
        left_out = manifest["layout"]["left_out"]
        manifest["layout"]["group"] = next(
            (x for x in left_out if left_out[x] == "the group"), None
        )
        for column in manifest["schema"]["columns"]:
            column["salt"] = None
    return manifest


def _notation(given: dict[str, Any]) -> Notation:
    notation = Notation(**given)
    if notation.decimal not in (None, ".", ","):
        raise ValueError("unknown decimal mark")
    if notation.bounds is None:
        return notation
    low, high = map(float, notation.bounds)
    return replace(notation, bounds=(low, high))


def _parse(manifest: dict[str, Any], blobs: dict[str, bytes]) -> SavedModel:
    given = manifest["schema"]
    columns = tuple(
        Column(
            each["name"],
            None if each["categories"] is None else tuple(each["categories"]),
            each["salt"] and str(each["salt"]),
        )
        for each in given["columns"]
    )
    schema = Schema(columns, given["target"], tuple(given["labels"]), given["positive"])
    given = manifest["layout"]
    layout = Layout(
        tuple(given["names"]),
        given["named"],
        dict(given["left_out"]),
        tuple(given["ids"]),
        tuple(given["class_counts"]),
        given["fingerprint"],
        {name: _notation(each) for name, each in given["notations"].items()},
        tuple(map(str, given["missing"])),
        given["group"],
        given["copies_grouped"],
    )
    given = manifest["classes"]
    classes: NDArray[Any] = np.array(given["values"], dtype=_LABEL_TYPES[given["kind"]])
    if not (
        sorted(map(spell, classes)) == sorted(schema.labels)
        and schema.positive in range(len(schema.labels))
        and {column.name for column in columns} <= set(layout.names)
    ):
        raise ValueError("the manifest contradicts itself")
    return SavedModel(
        manifest["method"],
        dict(manifest["versions"]),
        manifest["seed"],
        dict(manifest["parameters"]),
        schema,
        layout,
        classes,
        ModelData(manifest["model"], blobs),
    )
