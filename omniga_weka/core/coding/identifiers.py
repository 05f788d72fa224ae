"""Recognise columns that name a row instead of describing it.

Such a column cannot help with new rows, gives the class away when rows were sorted before they
were numbered, and would put the names of patients into the model file.
"""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import pandas as pd

_PERSON = (
    "u?subj(ect)?|pat(ient)?|pt|participant|person|individual|respondent|donor|child|student"
    "|customer|client|user|member|employee|animal|mouse|rat"
)
_THING = "sample|specimen|record|case|study|chart|accession|nhs|hospital"
_NUMBER = "id|no|nr|num|number|code|name|key|#"


class Naming(IntEnum):
    """How strongly a column's name says that it is an ID."""

    NONE = 0
    INDEX = 1  # Also the name of measurements, so it counts only if no value repeats.
    THING = 2  # A few values under such a name, as in `site_id`, are categories.
    PERHAPS_PERSON = 3
    PERSON = 4


_NAMES = {
    Naming.PERSON: rf"(.* )?({_PERSON}) ?({_NUMBER})|(.* )?(pid|eid|rid|seqn|mrn|ssn)",
    Naming.PERHAPS_PERSON: rf"{_PERSON}|id|record id|(full|first|last|sur|fore)? ?name"
    r"|e ?mail( address)?|(tele)?phone( number)?",
    Naming.THING: rf"(.* )?(id|uid|uuid|guid)|id .*|({_THING}) ?({_NUMBER})"
    "|sample|specimen|record|case|accession",
    Naming.INDEX: rf"index|idx|no|nr|#|row ?({_NUMBER}|names)?|unnamed 0|obs|serial",
}
_QUANTITY = re.compile(
    r"(.* )?(age|dose|dosage|year|yr|month|week|day|hour|minute|second|time|duration|count|size"
    r"|weight|height|length|depth|income|salary|price|amount|score|level|temperature)s?( .*)?"
)
_PERSONAL_VALUE = re.compile(r"[^@\s]+@[^@\s]+\.\w+|\d{3}-\d\d-\d{4}")
_FEWEST_RISING = 20
_YEARS = (1900, 2100)


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced)).lower()


def naming_of(name: str) -> Naming:
    words = _words(name)
    if name.strip() == "NO":  # Nitric oxide.
        return Naming.NONE
    return next((kind for kind, form in _NAMES.items() if re.fullmatch(form, words)), Naming.NONE)


def is_id_name(name: str) -> bool:
    return naming_of(name) > Naming.NONE


def unnamed_index(names: Sequence[str]) -> str | None:
    """The first column, if only it lacks a name: there pandas and R write their row numbers."""
    return names[0] if list(names[:1]) == ["column 1"] and "column 2" not in names else None


def _by_name(naming: Naming, distinct: int, rows: int) -> str | None:
    least = {
        Naming.PERSON: 3,
        Naming.PERHAPS_PERSON: 10,
        Naming.THING: max(10, rows / 20),
        Naming.INDEX: max(10, rows),
    }
    if distinct < least.get(naming, np.inf):
        return None
    return "an ID" if distinct == rows else "an ID that repeats"


def text_identifier(name: str, values: pd.Series) -> str | None:
    """Why a text column is an ID, or None if it holds categories."""
    distinct, rows = values.nunique(), values.count()
    if distinct == rows >= 5 or distinct >= max(10, 0.9 * rows):
        return "an ID or free text (its rows hardly share a value)"
    return _by_name(naming_by_content(name, values), distinct, rows)


def naming_by_content(name: str, values: pd.Series) -> Naming:
    """E-mail addresses and social security numbers name people, whatever the heading."""
    first = values.dropna().head(50)
    is_personal = len(first) and all(_PERSONAL_VALUE.fullmatch(str(each)) for each in first)
    return Naming.PERSON if is_personal else naming_of(name)


def number_identifier(name: str, values: np.ndarray, is_index: bool = False) -> str | None:
    """Why a numeric column is an ID, or None if it is a measurement."""
    values = values[~np.isnan(values)]
    rows = len(values)
    if rows < 10 or (values != np.floor(values)).any():
        return None
    distinct, steps, naming = len(np.unique(values)), np.diff(values), naming_of(name)
    if is_index and distinct >= rows / 4:  # Tables that were joined repeat their row numbers.
        return "an unnamed index"
    is_years = _YEARS[0] <= values.min() and values.max() <= _YEARS[1]
    if not naming and (is_years or _QUANTITY.fullmatch(_words(name))):
        return None
    # A counter that was shuffled, or lost rows to a split, still fills most of its range with
    # no repeat. Thirty measurements do that by chance about once in ten thousand columns.
    dense = distinct == rows >= 30 and np.ptp(values) < 2 * rows
    judged_by_order = naming or rows >= _FEWEST_RISING
    if dense or (judged_by_order and (steps == 1).all()):
        return "a row counter"
    if judged_by_order and ((steps > 0).all() or (steps < 0).all()):
        return "a serial number (it only rises, or only falls)"
    return _by_name(naming, distinct, rows)


def repeating_id(
    frame: pd.DataFrame, candidates: Sequence[str], declared: Sequence[str]
) -> str | None:
    """Of the ID columns, the one whose repeats best say which rows belong together."""
    ranked = []
    for name in candidates:
        values = frame[name]
        naming = max(naming_by_content(name, values), Naming.THING if name in declared else 0)
        distinct, rows = values.nunique(), values.count()
        if distinct < rows and _by_name(Naming(naming), distinct, rows):
            # Of people, the widest circle. Of other things, the narrowest, which is no site.
            ranked.append((naming, -distinct if naming == Naming.PERSON else distinct, name))
    return max(ranked)[2] if ranked else None
