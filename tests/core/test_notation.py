"""A row's coding, and so its prediction, does not depend on the rows around it."""

import csv
import json
import pickle
import warnings
from datetime import date, timedelta
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omniga_weka import DataWarning, InputError, WekaClassifier, read_data, read_table
from omniga_weka.core.coding.frames import as_frame
from omniga_weka.core.coding.scoring import scoring_values
from omniga_weka.core.coding.training import prepare
from omniga_weka.core.layout import Layout

pytestmark = pytest.mark.filterwarnings("ignore::omniga_weka.DataWarning")

CODES = ["NA", "SD", "CO", "Co", "Total", "01", "1", "St Jo's, east"]
ROW = st.tuples(
    st.sampled_from(CODES),
    st.none() | st.integers(0, 3_000_000),
    st.integers(0, 99_999),
    st.integers(0, 1000),
    st.integers(0, 365),
)


@given(
    rows=st.lists(ROW, min_size=3, max_size=8),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    dates=st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y-%m-%d"]),
    gap=st.sampled_from(["", "NA", "UNK", "-99"]),
    data=st.data(),
)
def test_a_row_is_scored_alike_alone_among_others_and_in_training(
    tmp_path_factory, rows, separator, mark, dates, gap, data
):
    path = tmp_path_factory.getbasetemp() / "rows.csv"
    rows = [("SD", 1_234_567, 500, 125, 30), *rows]  # This one shows how each column is written.
    marks = str.maketrans(".,", ".," if mark == "." else ",.")

    def write(chosen):
        with path.open("w", newline="") as file:
            writer = csv.writer(file, delimiter=separator)
            writer.writerow(["code", "income", "level", "share", "seen", "y"])
            for at in chosen:
                code, income, level, share, day = rows[at]
                numbers = [
                    gap if income is None else f"{income:,}",
                    f"{level / 1000:.3f}",
                    f"{share / 10}%",
                ]
                seen = (date(2024, 1, 1) + timedelta(day)).strftime(dates)
                writer.writerow([code, *(x.translate(marks) for x in numbers), seen, "ab"[at % 2]])

    write(range(len(rows)))
    X, y = read_table(path, text_columns=["code"], missing=["UNK", -99])
    model = WekaClassifier("weka.classifiers.functions.Logistic").fit(X, y, keep=list(X))
    true = [[np.nan if a is None else a, b / 1000, c / 1000, 19723 + d] for _, a, b, c, d in rows]
    np.testing.assert_allclose(model.fitted_.encode(X)[:, 1:], true, rtol=1e-12)
    expected = model.predict_proba(X)

    some = data.draw(st.lists(st.sampled_from(range(len(rows))), min_size=2, max_size=5))
    for chosen in (some[:1], some, range(len(rows))):
        write(chosen)
        text = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)
        for frame in (read_data(path, model=model).frame, text):
            np.testing.assert_array_equal(model.predict_proba(frame), expected[list(chosen)])


@pytest.fixture
def german(tmp_path):
    """A model's memory of a file with thousands points, and rows that read otherwise alone."""
    (tmp_path / "train.tsv").write_text("income\tscore\ty\n1.500\t2,5\t0\n9.000\t3\t1\n")
    (tmp_path / "new.tsv").write_text("income\tscore\n8.250\t3\n2.100\t4\n")
    training = prepare(*read_table(tmp_path / "train.tsv"))
    return training, read_data(tmp_path / "new.tsv").frame


def incomes(training, frame):
    return scoring_values(as_frame(frame), training.table.schema, training.layout)[:, 0].tolist()


def test_a_frame_leads_back_to_its_cells_until_its_values_are_changed(german):
    training, new = german
    assert new["income"].tolist() == [8.25, 2.1]
    assert incomes(training, pickle.loads(pickle.dumps(new))) == [8250, 2100]
    assert incomes(training, new[::-1]) == [2100, 8250]
    assert incomes(training, new[1:].reset_index(drop=True)) == [2100]
    assert incomes(training, new.assign(income=[3000.0, 4000.0])) == [3000, 4000]
    assert json.dumps(new.attrs)  # As to_parquet does.


def test_a_model_without_notations_reads_each_file_by_what_it_shows(german, tmp_path):
    training, _ = german
    old = Layout(("income", "score"), True, {}, (), (1, 1), "")
    schema = training.table.schema
    model = SimpleNamespace(
        fitted_=SimpleNamespace(schema=schema, asked=lambda: schema, layout=old)
    )
    for row, expected in [("8.250,3", 8.25), ('8.250,"3,5"', 8250), ("12%,3", 0.12)]:
        (tmp_path / "old.csv").write_text(f"income,score\n{row}\n")
        assert read_data(tmp_path / "old.csv", model=model).frame["income"].tolist() == [expected]


def test_text_cells_of_measurements_are_numbers_in_training_too():
    cells = {"dose": [f"{n},5" for n in range(12)], "count": [str(n * n % 97) for n in range(12)]}
    training = prepare(pd.DataFrame(cells), [0, 1] * 6)
    assert training.table.values[5].tolist() == [5.5, 25]


def test_labels_read_for_a_model_can_be_scored(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("y,x\n" + "0,1.5\n1,8.5\n" * 3)
    model = WekaClassifier().fit(*read_table(path, "y"))
    assert model.score(*read_table(path, model=model)) == 1


def test_arff_takes_missing_codes_and_notes_numbers_declared_nominal(tmp_path):
    winds = ",".join(f"{n}.5" for n in range(40))
    (tmp_path / "a.arff").write_text(
        f"@relation r\n@attribute wind {{{winds}}}\n@attribute x numeric\n@attribute y {{a,UNK}}\n"
        "@data\n1.5,-99,UNK\n"
    )
    data = read_data(tmp_path / "a.arff", missing=["UNK", "-99"])
    assert data.frame.iloc[0].isna().tolist() == [False, True, True]
    assert "'wind' is declared nominal but holds 40 numbers" in data.notes[0]


def test_commas_in_other_columns_do_not_settle_text_that_no_regional_setting_wrote(tmp_path):
    cells = pd.DataFrame({"dose": [f"{n},5" for n in range(12)]})
    cells["level"] = [f"1.{294 + n}" for n in range(12)]
    with pytest.raises(InputError, match=r"'1\.294' in column 'level'.* could be thousands"):
        prepare(cells, [0, 1] * 6)
    cells.to_excel(tmp_path / "typed.xlsx", index=False)
    with pytest.raises(InputError, match=r"'1\.294' in column 'level'.* could be thousands"):
        read_data(tmp_path / "typed.xlsx")
    assert read_data(tmp_path / "typed.xlsx", decimal=".").frame.iloc[0].tolist() == [0.5, 1.294]


@pytest.fixture
def joined(tmp_path):
    """pd.concat of a tab-separated file for each text."""

    def joined(*texts, **options):
        frames = []
        for text in texts:
            (tmp_path / "part.tsv").write_text(text.replace(" ", "\t"))
            frames.append(read_data(tmp_path / "part.tsv", **options).frame)
        return pd.concat(frames, ignore_index=True)

    return joined


def test_training_on_joined_files_remembers_their_reading(joined):
    training = prepare(
        joined("x z\n5% 1,5\n-99 2\n", "x z\n70% 3\n9% 4\n", missing=[-99]), [0, 1] * 2
    )
    assert training.layout.missing == ("-99",)
    new = as_frame(pd.DataFrame({"x": ["85", "-99"], "z": [2, 3]}))
    values = scoring_values(new, training.table.schema, training.layout)
    np.testing.assert_array_equal(values, [[0.85, 2], [np.nan, 3]])


@pytest.mark.parametrize(
    ("trained", "spelled", "new", "doubt"),
    [
        (["0", "9.000"], [], ["8.250", "2.100", "3.500", "4.500"], "8.250, which"),
        (["NA", "EU"], ["x"], ["EU", "NA", "NA", "EU"], "the model's category 'NA'"),
        (["01", "1"], ["x"], ["01", "1", "1", "01"], "categories that are one number"),
    ],
)
def test_joined_files_whose_cells_are_lost_get_a_warning(joined, trained, spelled, new, doubt):
    def text(cells, other):
        return "x z\n" + "".join(f"{cell} {other}\n" for cell in cells)

    training = prepare(joined(text(trained, "2,5"), text_columns=spelled), [0, 1])
    one, both = joined(text(new, 3)), joined(text(new[:2], 3), text(new[2:], 3))
    with pytest.warns(DataWarning, match=doubt):
        incomes(training, both)
    with warnings.catch_warnings(action="error"):
        assert len(set(incomes(training, one))) == len(set(new))
