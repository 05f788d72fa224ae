"""IDs, groups, copied rows and give-away columns."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omniga_weka import DataWarning
from omniga_weka.core.coding.leaks import digest
from omniga_weka.core.coding.training import prepare

ROWS = 300
RANDOM = np.random.RandomState(0)
NOISE = RANDOM.normal(size=(ROWS, 3)).round(3)
LABELS = RANDOM.choice(["a", "b"], ROWS)
PATIENT = np.arange(ROWS) // 20


def prepared(columns, rows=ROWS, labels=LABELS, **options):
    noise = pd.DataFrame(NOISE[:rows], columns=["u", "v", "w"])
    frame = pd.concat([pd.DataFrame(columns), noise], axis=1)
    return prepare(frame, labels[:rows], **options)


@pytest.mark.parametrize(
    "name", ["patient_id", "USUBJID", "SUBJID", "PTID", "SEQN", "pid", "name", "ssn", "email"]
)
@pytest.mark.parametrize("values", [PATIENT * 7 + 100, [f"P-{n}" for n in PATIENT]])
def test_an_id_that_repeats_is_the_group(name, values):
    training = prepared({name: values})
    assert training.layout.group == name
    assert training.layout.ids == (name,)
    assert training.table.groups.tolist() == PATIENT.tolist()


def test_addresses_are_ids_under_any_heading():
    training = prepared({"contact": [f"p{n}@example.org" for n in PATIENT]})
    assert training.layout.group == "contact"


def test_the_patient_is_the_group_and_not_the_visit_or_the_site():
    columns = {"visit_id": np.arange(ROWS) % 20, "patient": PATIENT, "site_id": PATIENT % 3}
    training = prepared(columns)
    assert training.layout.group == "patient"
    assert "site_id" in [column.name for column in training.table.schema.columns]


def test_rows_with_no_id_are_groups_of_their_own():
    groups = prepared({"patient_id": np.where(PATIENT == 0, np.nan, PATIENT)}).table.groups
    assert len(np.unique(groups)) == 14 + 20


def test_false_keeps_no_rows_together():
    training = prepared({"patient_id": PATIENT}, groups=False)
    assert training.table.groups is None
    assert "patient_id" in training.layout.left_out


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("column 1", RANDOM.permutation(5000)[:ROWS]),
        ("Unnamed: 0", RANDOM.permutation(5000)[:ROWS]),
        ("lab", np.cumsum(RANDOM.randint(1, 40, ROWS))),
        ("lab", -np.cumsum(RANDOM.randint(1, 40, ROWS))),
    ],
)
def test_an_index_or_a_serial_number_is_left_out(name, values):
    assert list(prepared({name: values}).layout.left_out) == [name]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("NO", RANDOM.permutation(500)[:40]),
        ("dose", np.arange(1, 13)),
        ("dose_mg", np.arange(1, 41)),
        ("year", np.arange(1981, 2021)),
        ("anno", np.arange(1981, 2021)),
        ("platelets", np.sort(RANDOM.randint(100, 130, 40))),
    ],
)
def test_a_measurement_stays(name, values):
    assert not prepared({name: values}, rows=len(values)).layout.left_out


def test_copied_rows_stay_together():
    rows = np.random.RandomState(1).permutation(np.arange(ROWS) % 75)
    training = prepare(NOISE[rows], LABELS[rows])
    assert pd.factorize(training.table.groups)[0].tolist() == pd.factorize(rows)[0].tolist()
    assert training.notes == ("225 rows copy others, and stay in their folds",)


def test_rows_that_repeat_by_chance_are_not_grouped():
    random = np.random.RandomState(1)
    berth = random.randint(3, size=ROWS)
    age = np.round(random.normal(25 + 8 * berth, 12))
    frame = pd.DataFrame({"sex": random.choice(["f", "m"], ROWS), "berth": berth, "age": age})
    assert frame.duplicated().sum() > 50
    assert prepare(frame, LABELS).table.groups is None


@pytest.mark.parametrize(
    "values",
    [
        np.where(LABELS == "a", 3, 7),
        np.where(LABELS == "a", "closed", "open"),
        np.where(LABELS == "a", np.nan, NOISE[:, 0] + 1),
        np.where(np.arange(ROWS) == 5, 1, LABELS == "a") * 10 + NOISE[:, 1],
        np.char.add(LABELS, (np.arange(ROWS) % 40).astype(str)),
    ],
)
def test_a_column_that_gives_the_class_away_is_named(values):
    with pytest.warns(DataWarning, match=r"^'status' alone gives the class away.*--drop.*--group"):
        prepared({"status": values})


def test_a_strong_marker_gives_nothing_away():
    with warnings.catch_warnings(action="error"):
        training = prepared({"marker": (LABELS == "a") * 3 + NOISE[:, 0]})
    assert not training.notes


@given(st.permutations(range(8)))
def test_the_digest_ignores_row_order_and_nothing_else(order):
    values = np.where(NOISE[:8] > 1, np.nan, NOISE[:8])
    assert digest(values[order]) == digest(values)
    assert digest(values[:, ::-1]) != digest(values)


@pytest.mark.parametrize(
    ("positive", "other"),
    [
        ("yes", "no"),
        (1, 0),
        (1, -1),
        (True, False),
        ("Case", "Control"),
        ("case", "ctl"),
        ("tested_positive", "tested_negative"),
        ("responder", "non-responder"),
        ("tumour", "normal"),
    ],
)
def test_the_affirmative_label_is_positive_even_if_it_is_the_commoner(positive, other):
    schema = prepare(NOISE[:9], [other] * 3 + [positive] * 6).table.schema
    assert schema.labels[schema.positive] == str(positive)


def test_of_other_labels_the_rarer_is_positive():
    schema = prepare(NOISE[:9], ["rock"] * 3 + ["mine"] * 6).table.schema
    assert schema.labels[schema.positive] == "rock"
