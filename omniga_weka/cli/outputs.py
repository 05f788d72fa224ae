"""Refuse an output path before the work is done, rather than after."""

from collections.abc import Iterable
from pathlib import Path

from omniga_weka.core.atomic import check_writable
from omniga_weka.core.errors import InputError


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    taken = [path for path in inputs if path is not None]
    for path in filter(None, outputs):
        if any(_same(path, other) for other in taken):
            raise InputError(f"writing {path} would overwrite another file of this command")
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        check_writable(path)
        taken.append(path)


def _same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.is_file() and one.samefile(other)
    return one.resolve() == other.resolve()
