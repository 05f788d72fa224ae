"""One spelling for each label of a text column."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

# Case tells AA from Aa, and allele A from a. Yes/no and sex codes are the exceptions.
_CASE_MATTERS = re.compile(r"(?:([a-z])\1/?)+|([a-z])/\2|.")
_CASELESS_CODES = ({"y", "n"}, {"m", "f"}, {"t", "f"})
_WHOLE_WITH_POINT = re.compile(r"(-?\d+)\.0")


def respellings(texts: Sequence[str], uses: Sequence[int]) -> dict[str, str]:
    """Maps each stray spelling (Yes, YES., yes) to the commonest one of its label."""
    present = [count for text, count in zip(texts, uses, strict=True) if text]
    if len(present) > 0.9 * sum(present):
        return {}  # Identifiers, which may well differ only by case.
    counts: Counter[str] = Counter()
    for text, count in zip(texts, uses, strict=True):
        counts[text] += count
    del counts[""]
    spellings = defaultdict(list)
    for text in counts:
        spellings[_label(text)].append(text)
    caseless = any(spellings.keys() <= codes for codes in _CASELESS_CODES)
    clashes = {label: forms for label, forms in spellings.items() if len(forms) > 1}
    if not caseless and any(_CASE_MATTERS.fullmatch(key) for key in clashes if key[:1].isalpha()):
        return {}
    changes = {}
    for forms in clashes.values():
        usual, *strays = sorted(forms, key=lambda text: (-counts[text], len(text), text.swapcase()))
        changes.update(dict.fromkeys(strays, usual))
    return changes


def _label(text: str) -> str:
    if whole := _WHOLE_WITH_POINT.fullmatch(text):
        return whole[1]
    if not any(map(str.isalpha, text)):
        return text
    return " ".join(unicodedata.normalize("NFKC", text).casefold().removesuffix(".").split())
