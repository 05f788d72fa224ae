"""Numbers and dates as people and spreadsheets spell them."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

MISSING = frozenset(
    {"", "?", ".", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "<NA>"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
# These can be real categories, so they are missing only among numbers, in any letter case.
_MISSING_NUMBER = frozenset(
    {"-", "--", "\N{EN DASH}", "\N{EM DASH}", "na", "n.a.", "missing", "unknown"}
    | {word.lower() for word in MISSING}
)

_PLAIN = r"[+-]?(?:(?:\d+M?\d*|M\d+)(?:e[+-]?\d+)?|inf|infinity)"
_GROUPED = r"[+-]?[1-9]\d{0,2}(?P<gap>[G '\u2019])\d{3}(?:(?P=gap)\d{3})*(?:M\d*)?"
_PATTERNS = {
    mark: tuple(
        re.compile(form.replace("M", re.escape(mark)).replace("G", gap), re.IGNORECASE | re.ASCII)
        for form in (_PLAIN, _GROUPED)
    )
    for mark, gap in ((".", ","), (",", "."))
}
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_SYMBOLS = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--", "$€£¥")
_DIGIT = re.compile(r"\d")

_TIME = r"(?:[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M|Z|[+-]\d\d:?\d\d)?)?"
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?" + _TIME)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(?:\d{4}|\d\d)" + _TIME)
_MONTH_NAME = re.compile(
    r"(?:\d\d?[ -][A-Za-z]{3,9}[ -]|[A-Za-z]{3,9} \d\d?,? )(?:\d{4}|\d\d)" + _TIME
)


def is_missing_number(text: str) -> bool:
    return text.lower() in _MISSING_NUMBER


def parse_number(text: str, mark: str) -> float | None:
    """The value of `text` with `mark` as its decimal mark, or None if it is no number."""
    plain, grouped = _PATTERNS[mark]
    if plain.fullmatch(text):
        return float(text.replace(mark, "."))
    if not _DIGIT.search(text):
        return None
    # Only wide digits and spaces are folded: NFKC alone would turn 10² into 102.
    if not text.isascii() and not any(unicodedata.category(sign) == "No" for sign in text):
        text = unicodedata.normalize("NFKC", text)
    text = text.translate(_SYMBOLS).strip()
    if negative := _NEGATIVE.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    if groups := grouped.fullmatch(text):
        text = text.replace(groups["gap"], "")
    return float(text.replace(mark, ".")) if plain.fullmatch(text) else None


def is_number(text: str) -> bool:
    return any(parse_number(text.rstrip("% "), mark) is not None for mark in ".,")


def looks_like_date(text: str) -> bool:
    return any(form.fullmatch(text) for form in (_YEAR_FIRST, _YEAR_LAST, _MONTH_NAME))


def day_orders(text: str) -> set[bool]:
    """Whether a date has its day first: both answers for 01/02/2024, and none for 2024-02-01."""
    parts = _YEAR_LAST.fullmatch(text)
    if not parts or int(parts[1]) == int(parts[3]):
        return set()
    if int(parts[3]) > 12:
        return {False}
    return {True} if int(parts[1]) > 12 or parts[2] == "." else {True, False}


def parse_dates(texts: Sequence[str], day_first: bool) -> "np.ndarray":
    """The texts as datetime64, with any offsets turned to UTC, and NaT for what is no date."""
    dates = np.full(len(texts), np.datetime64("NaT", "ms"), dtype="datetime64[ms]")
    # pandas would apply `dayfirst` to 2024-02-01 as well.
    for forms, first in (([_YEAR_LAST], day_first), ([_YEAR_FIRST, _MONTH_NAME], False)):
        fit = [at for at, text in enumerate(texts) if any(form.fullmatch(text) for form in forms)]
        parsed = pd.to_datetime(
            [texts[at] for at in fit], format="mixed", dayfirst=first, utc=True, errors="coerce"
        )
        dates[fit] = parsed.tz_localize(None).to_numpy()
    return dates
