"""`omniga explain`."""

from pathlib import Path

import numpy as np
import pandas as pd

from omniga_weka import explain, load
from omniga_weka.cli.inputs import naming
from omniga_weka.cli.options import Reading
from omniga_weka.cli.rows import check_destination, read_new_rows, unused_name, write_results
from omniga_weka.cli.terminal import progress_bar


def run(
    model: Path,
    data: Path,
    output: Path | None,
    ids: tuple[str, ...],
    background: Path | None,
    reading: Reading,
    as_json: bool,
) -> None:
    check_destination(output, as_json, model, data, background)
    estimator, cohort = load(model), None
    features, copied = read_new_rows(estimator, data, ids, reading)
    if background:
        cohort, _ = read_new_rows(estimator, background, (), reading)
        with naming(background):  # So that a complaint about it names the right file.
            estimator.fitted_.encode(cohort)
    with naming(data), progress_bar("Explaining") as progress:
        found = explain(estimator, features, cohort, progress=progress)

    values, rows = np.atleast_3d(found.values), len(features)
    lines = np.repeat(np.arange(rows), values.shape[2])
    own = {"class": np.tile(estimator.schema_.labels, rows)} if values.shape[2] > 1 else {}
    own["base"] = found.base_values.ravel()
    for at, name in enumerate(found.feature_names):
        own[unused_name(name, own)] = values[:, at].ravel()
    write_results(copied, pd.DataFrame(own, index=lines), output, as_json)
