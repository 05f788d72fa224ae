"""Files that a released format wrote must open, and predict the same, in every later release."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import omniga_weka
from omniga_weka.core.model_file import FORMAT_VERSION

HERE = Path(__file__).parent
EXPECTED = {
    (version, name): expected
    for version in range(1, FORMAT_VERSION + 1)
    for name, expected in json.loads((HERE / f"format_{version}/expected.json").read_text()).items()
}


@pytest.mark.parametrize(("version", "name"), EXPECTED)
def test_a_released_file_predicts_as_it_did(version, name, tmp_path):
    folder, expected = HERE / f"format_{version}", EXPECTED[version, name]
    model = omniga_weka.load(folder / f"{name}.omniga")
    rows = pd.read_csv(folder / "rows.csv")
    assert model.predict(rows).tolist() == expected["labels"]
    np.testing.assert_allclose(model.predict_proba(rows), expected["probabilities"], atol=1e-12)
    assert "level" in str(model)
    model.save(tmp_path / "again")
    assert str(omniga_weka.load(tmp_path / "again")) == str(model)
