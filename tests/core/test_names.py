import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from omniga_weka.core.names import listing, match, spell


@given(st.lists(st.text(), unique=True))
def test_exact_names_always_find_themselves(names):
    assert match(names, names) == list(range(len(names)))


@pytest.mark.parametrize(
    ("wanted", "known"),
    [
        (" Patient  Id", "patient_id"),
        ("1.0", "1"),
        ("007", "7"),
        ("TRUE", "True"),
        ("Zu\u0308rich", "Zürich"),
    ],
)
def test_other_spellings_match(wanted, known):
    assert match([wanted], ["other", known]) == [1]


def test_a_spelling_that_fits_two_names_matches_neither():
    assert match(["AA", "Aa", "aA"], ["AA", "Aa", "aa"]) == [0, 1, None]


def test_long_codes_are_not_rounded_into_each_other():
    assert match(["12345678901234567891"], ["12345678901234567890"]) == [None]


def test_values_are_spelled_as_users_write_them():
    assert [spell(x) for x in (1.0, np.float32(2), 0.5, np.True_)] == ["1", "2", "0.5", "True"]
    assert listing("abc", limit=2) == "'a', 'b' and 1 more"
