import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from omniga_weka import DataWarning, InputError
from omniga_weka.core.coding.frames import as_frame
from omniga_weka.core.coding.scoring import scoring_values
from omniga_weka.core.coding.training import prepare
from omniga_weka.core.table import Column

ROWS = 60
Y = pd.Series(["ill", "well", "well"] * 20, name="state")
LEVEL = np.random.default_rng(0).normal(size=ROWS)
ORDER = np.random.default_rng(1).permutation(ROWS)


def frame(**columns):
    return pd.DataFrame({"level": LEVEL, **columns})


def coded(training, X):
    return scoring_values(as_frame(X), training.table.schema, training.layout)


def test_each_kind_of_column_gets_wekas_coding():
    X = pd.DataFrame(
        {
            "count": pd.array([1, None, 3], dtype="Int64"),
            "grade": pd.Categorical(["low", "high", None], ["low", "mid", "high"]),
            "site": ["b", None, "a"],
            "smoker": [True, False, None],
            "stage": pd.Categorical([2.0, 1.0, 2.0]),
            "never": pd.Categorical([None] * 3, ["t"]),
            "blank": [None] * 3,
        }
    )
    table = prepare(X, [0, 1, 0]).table
    assert [column.categories for column in table.schema.columns] == [
        *(None, ("low", "mid", "high"), ("a", "b"), ("False", "True"), ("1", "2"), ("t",))
    ]
    nan = np.nan
    expected = [[1, 0, 1, 1, 1, nan], [nan, 2, nan, 0, 0, nan], [3, nan, 0, nan, 1, nan]]
    np.testing.assert_array_equal(table.values, expected)


def test_lists_of_mixed_rows_and_sparse_matrices_are_tables():
    table = prepare([[1.5, "a"], [np.nan, "b"], [2, np.nan]], [0, 1, 0]).table
    assert table.schema.columns == (Column("x0"), Column("x1", ("a", "b")))
    np.testing.assert_array_equal(table.values, [[1.5, 0], [np.nan, 1], [2, np.nan]])
    np.testing.assert_array_equal(prepare(sparse.eye(2), [0, 1]).table.values, np.eye(2))


def test_labels_keep_their_declared_order_while_classes_are_sorted():
    training = prepare(frame(), pd.Categorical(Y, ["well", "never", "ill"]))
    assert training.table.schema.labels == ("well", "ill")
    assert training.classes.tolist() == ["ill", "well"]


@pytest.mark.parametrize(
    ("y", "wanted", "positive"),
    [("aab", None, "b"), ("abb", None, "a"), ("ba", None, "b"), ("aab", "A", "a")],
)
def test_the_positive_class_is_the_smaller_one_unless_named(y, wanted, positive):
    schema = prepare(np.zeros((len(y), 1)), list(y), positive=wanted).table.schema
    assert schema.labels[schema.positive] == positive


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("who", [f"P{n}" for n in ORDER]),
        ("who", pd.Categorical([f"P{n}" for n in ORDER])),
        ("who", [f"P{min(n, 57)}" for n in ORDER]),
        ("n", np.arange(ROWS)),
        ("n", 1001.0 + ORDER),
        ("n", np.delete(np.arange(75), np.s_[::5])),
        ("PatientID", ORDER * 7919),
        ("subject", [f"S{n // 4}" for n in range(ROWS)]),
    ],
)
def test_ids_are_left_out_unless_kept(name, values):
    X = frame(**{name: values})
    training = prepare(X, Y)
    assert training.table.schema.columns == (Column("level"),)
    assert training.layout.ids == (name,)
    assert name in training.notes[0]
    assert len(prepare(X, Y, keep=[name]).table.schema.columns) == 2


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", 20 + ORDER // 2),
        ("income", np.sort(ORDER * 7919)),
        ("site_id", ORDER % 3),
        ("uric_acid", ORDER * 13),
        ("subject_age", ORDER // 2),
        ("ward", [f"W{n % 20}" for n in ORDER]),
    ],
)
def test_measurements_and_categories_are_not_taken_for_ids(name, values):
    assert not prepare(frame(**{name: values}), Y).layout.left_out


def test_labels_that_are_named_like_a_feature_get_another_name():
    X = frame()
    assert prepare(X, X["level"] > 0).table.schema.target == "level (class)"


def test_a_column_with_no_value_is_not_needed_later():
    training = prepare(frame(remark=None, dose=np.nan), Y)
    assert (list(training.layout.left_out), training.layout.ids) == (["remark", "dose"], ())
    assert coded(training, frame(remark="late")).shape == (ROWS, 1)


def test_an_array_never_loses_a_column():
    assert prepare(frame(n=np.arange(ROWS)).to_numpy(), Y).table.values.shape == (ROWS, 2)


def test_dates_are_left_out_or_kept_as_days_in_any_time_zone():
    days = pd.date_range("1970-01-02", periods=ROWS, tz="UTC")
    layout = prepare(frame(taken=days), Y).layout
    assert (layout.left_out, layout.ids) == ({"taken": "a date"}, ())
    for dates in (days, days.tz_convert("Asia/Tokyo"), days.tz_localize(None), days.date):
        table = prepare(frame(taken=dates), Y, keep="taken").table
        assert table.values[:, 1].tolist() == list(range(1, ROWS + 1))


def test_the_group_column_is_not_a_feature():
    X = frame(family=ORDER % 6)
    for groups in ("family", X["family"]):
        table = prepare(X, Y, groups=groups).table
        assert table.schema.columns == (Column("level"),)
        assert len(set(zip(table.groups, X["family"], strict=True))) == 6


def test_unlabelled_and_weightless_rows_are_dropped():
    training = prepare([[0], [1], [2], [3]], ["a", None, "b", "c"], [1, 1, 2, 0])
    assert training.table.values.ravel().tolist() == [0, 2]
    assert (training.classes.tolist(), training.table.weights.tolist()) == (["a", "b"], [1, 2])
    assert training.notes == ("left out 1 of 4 rows: no label in 'class'",)


@given(st.permutations(["level", "site", "dose", "extra"]), st.permutations(["a", "b", "c"]))
def test_new_rows_are_matched_by_name(columns, categories):
    X = frame(site=list("abc") * 20, dose=ORDER / 7)
    training = prepare(X, Y)
    new = X.assign(extra="x", site=pd.Categorical(X["site"], categories))[columns]
    np.testing.assert_array_equal(coded(training, new), training.table.values)


def test_an_unseen_category_counts_as_missing_with_a_warning():
    training = prepare(frame(site=list("ab") * 30), Y)
    with pytest.warns(DataWarning, match="'site'.*1 of 2 rows.*'valley'"):
        values = coded(training, pd.DataFrame({"level": [0, 0], "site": ["valley", " B"]}))
    np.testing.assert_array_equal(values[:, 1], [np.nan, 1])


def test_a_missing_column_is_named_and_a_namesake_cannot_stand_in():
    X = frame(k=LEVEL, K=-LEVEL)
    with pytest.raises(InputError, match="no column 'K'"):
        coded(prepare(X, Y), X.drop(columns="K"))


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        (frame(dose=np.where(np.arange(ROWS) == 6, np.inf, 1)), Y, {}, "'dose'.*infinity.*row 7"),
        (frame(toxin=[*map(str, LEVEL[1:]), "<0.5"]), Y, {}, "'<0.5'.*'toxin'.*row 60"),
        (frame(), ["ill"] * ROWS, {}, "only one class, 'ill'"),
        (frame(), LEVEL, {}, "continuous"),
        (frame(), ORDER * 3, {}, "continuous"),
        (frame(), [1, "a"] * 30, {}, "Unknown label type"),
        (frame(), [None] * ROWS, {}, "no label"),
        (frame(state=Y), Y, {}, "X holds the class column 'state'"),
        (frame(), Y[:5], {}, "60 rows"),
        (frame(), Y, {"positive": "dead"}, "'dead'.*'ill', 'well'"),
        (frame(), Y, {"weights": -np.ones(ROWS)}, "row 1 has weight -1"),
        (frame(), Y, {"groups": [1, None] * 30}, "row 2 has no group"),
        (frame(), Y, {"ids": ["name"]}, "no column 'name'"),
        (frame()[["level", "level"]], Y, {}, "more than one column is named 'level'"),
        (pd.DataFrame({"text": [f"t{n}" for n in ORDER]}), Y, {}, "'text' is an ID or free text"),
        (np.zeros((402, 1)), [f"c{n // 2}" for n in range(402)], {}, "limit is 200"),
        (sparse.csr_array((2, 100_001)), [0, 1], {}, "100,001 columns"),
        (sparse.csr_array((100_000, 100_000)), [0, 1], {}, "cells, and the limit"),
    ],
)
def test_bad_data_names_the_fault(X, y, options, message):
    with pytest.raises(InputError, match=message):
        prepare(X, y, **options)
