"""A folder in which plain Weka runs, and retrains, every node of a model.

No name from the data reaches a path or a script: folders are numbered, and names stay in ARFF
and JSON files.
"""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omniga_weka.core.errors import InputError, NotTrainingData
from omniga_weka.core.fitted import Fitted, fitted_of
from omniga_weka.core.notices import warn
from omniga_weka.core.table import Column, Schema, Table
from omniga_weka.core.view import JsonFile, WekaNode
from omniga_weka.engine.pool import call
from omniga_weka.io.arff import arff_lines
from omniga_weka.io.output import write_table
from omniga_weka.weka.export import plain_model, retrain
from omniga_weka.weka.jvm import PORTABLE_MATHS, weka_jar

_RUN = {
    "run.sh": """#!/bin/sh
# Scores an ARFF file that has the attributes of header.arff.
set -eu
: "${{1:?usage: sh run.sh ROWS.arff}}"
case $1 in /*) rows=$1 ;; *) rows=$PWD/$1 ;; esac
CDPATH= cd -- "$(dirname -- "$0")"
{java} \\
  '{classname}' -l node.model -T "$rows" -p 0 -distribution
""",
    "run.cmd": """@echo off
rem Scores an ARFF file that has the attributes of header.arff.
setlocal DisableDelayedExpansion
if "%~1"=="" (echo usage: run.cmd ROWS.arff 1>&2 & exit /b 2)
set "rows=%~f1"
pushd "%~dp0"
if errorlevel 1 exit /b 1
{java} {classname} -l node.model -T "%rows%" -p 0 -distribution
popd
""",
}
# A learner's options are the user's text, so Java reads them from a file and no shell sees them.
_RETRAIN = {
    "retrain.sh": """#!/bin/sh
# Trains this node again from train.arff, and saves it as retrained.model.
set -eu
CDPATH= cd -- "$(dirname -- "$0")"
{java} @retrain.args
""",
    "retrain.cmd": """@echo off
rem Trains this node again from train.arff, and saves it as retrained.model.
setlocal DisableDelayedExpansion
pushd "%~dp0"
if errorlevel 1 exit /b 1
{java} @retrain.args
popd
""",
}
_ARGUMENT_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "\r": r"\r"})
_PREPARED = "prepared_"


def no_rows(schema: Schema) -> Table:
    return Table(schema, np.empty((0, len(schema.columns))), np.empty(0, np.int64), np.empty(0))


def _check_training_data(table: Table, fitted: Fitted) -> None:
    """The quick part. Order, weights and groups show only when the nodes are trained again."""
    counts = fitted.layout.class_counts
    if len(table) != sum(counts):
        raise NotTrainingData(f"it has {len(table):,} rows, not {sum(counts):,}")
    if not fitted.was_trained_on(table):
        raise NotTrainingData("its values differ")
    if tuple(np.bincount(table.classes)) != counts:
        raise NotTrainingData("its labels differ")


def export_weka(
    estimator: Any, folder: str | os.PathLike[str], X: Any = None, y: Any = None, *rest: Any
) -> int:
    """Fill a new or empty folder with a model's Weka nodes, and count them.

    With the training rows, as `fit` got them (`X`, `y`, weights, groups), each node's are added.
    """
    fitted, count = fitted_of(estimator), 0
    if (weka_files := fitted.view().weka_files) is None:
        raise InputError("this model has no Weka nodes to export; `omniga show` prints all of it")
    table = no_rows(fitted.schema) if X is None else fitted.labelled(X, y, *rest)
    if len(table):
        _check_training_data(table, fitted)
    elif fitted.model.reveals_rows():
        warn(f"this learner needs its training rows, so whoever gets {folder} can read them")
    with _filling(Path(folder)) as draft:
        for item in weka_files(table, fitted.seed):
            if isinstance(item, JsonFile):
                text = json.dumps(item.content, indent=2, ensure_ascii=False) + "\n"
                _write(draft / item.path, text.encode())
            else:
                node = item if item.table is table else _refusing_raw_rows(item)
                _write_node(draft / item.folder, node)
                count += 1
        _write(draft / weka_jar().name, weka_jar().read_bytes())
        _write(
            draft / "README.txt", (files(__package__) / "templates/weka_folder.txt").read_bytes()
        )
    return count


def _refusing_raw_rows(node: WekaNode) -> WekaNode:
    """Weka checks only a header, so under the user's names it would score unscaled rows wrongly.

    Names have no say in what a learner learns, unlike labels and categories, which seed a forest.
    """
    schema = node.table.schema
    columns = tuple(replace(column, name=_PREPARED + column.name) for column in schema.columns)
    renamed = replace(schema, columns=columns, target=_PREPARED + schema.target)
    return replace(node, table=replace(node.table, schema=renamed))


def _write_node(home: Path, item: WekaNode) -> None:
    schema = item.table.schema
    plain = call(plain_model, item.blob, schema)
    jar = "../" * len(item.folder.parts) + weka_jar().name
    java = " ".join(["java", *PORTABLE_MATHS, "-Dfile.encoding=UTF-8", "-cp", jar])
    _write(home / "node.model", plain.content)
    _write(home / "header.arff", _arff(no_rows(schema)))
    _write_scripts(home, _RUN, java=java, classname=plain.classname)
    if not len(item.table):
        return
    again = call(retrain, item.blob, item.options, item.table, item.smote_percent)
    if not again.gives_same_scores:
        raise NotTrainingData(f"{item.folder} comes out differently when it is trained on it")
    # With -no-cv, Weka feeds an updateable learner row by row, which can give another model.
    evaluation = ["-x", "2"] if plain.updateable else ["-no-cv"]
    words = [plain.classname, "-t", "train.arff", "-d", "retrained.model", *evaluation]
    quoted = (f'"{word.translate(_ARGUMENT_ESCAPES)}"\n' for word in (*words, *item.options))
    _write(home / "retrain.args", "".join(quoted).encode())
    _write_scripts(home, _RETRAIN, java=java)
    _write(home / "train.arff", _arff(again.table))
    names = [f"p_{label}" for label in schema.labels]
    write_table(pd.DataFrame(again.scores, columns=names), home / "train-scores.csv")


def _write_scripts(home: Path, scripts: dict[str, str], **parts: str) -> None:
    for name, script in scripts.items():
        line_end = "\r\n" if name.endswith(".cmd") else "\n"
        _write(home / name, script.format(**parts).replace("\n", line_end).encode())


def _arff(table: Table) -> bytes:
    """Python prints the shortest digits that read back as the same double; Weka would print six."""
    schema, columns = table.schema, {}
    declared = [*schema.columns, Column(schema.target, schema.labels)]
    for column, cells in zip(declared, [*table.values.T, table.classes], strict=True):
        if column.categories is not None:
            codes = np.nan_to_num(cells, nan=-1).astype(np.int64)
            cells = pd.Categorical.from_codes(codes, pd.Index(column.categories))
        columns[column.name] = cells
    lines = list(arff_lines(pd.DataFrame(columns), "data"))
    for at, weight in enumerate(table.weights.tolist(), len(lines) - len(table)):
        if weight != 1:
            lines[at] = f"{lines[at][:-1]},{{{weight!r}}}\n"
    return "".join(lines).encode()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


@contextmanager
def _filling(folder: Path) -> Iterator[Path]:
    """A draft whose content moves into `folder` only if the block ends without an error."""
    is_new = not folder.exists()
    try:
        if not is_new and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} is not an empty folder; name a new one")
        folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as draft:
            yield Path(draft)
            for entry in list(Path(draft).iterdir()):
                entry.rename(folder / entry.name)
    except OSError as error:
        raise InputError(f"cannot write {folder}: {str(error.strerror).lower()}") from error
    finally:
        if is_new:
            with suppress(OSError):  # It goes only if it is still empty.
                folder.rmdir()
