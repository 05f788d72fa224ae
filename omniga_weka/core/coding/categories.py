"""Which category a cell is, and digests that keep undeclared spellings out of a model."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence

from omniga_weka.core.coding.numbers import MISSING
from omniga_weka.core.names import loose, match, tidy
from omniga_weka.core.table import Column

MOST_SPELLED = 30


def hidden(name: str, spellings: Sequence[str]) -> Column:
    """A column whose categories are digests, in their own order, which tells nothing."""
    salt = hashlib.sha256(repr((name, sorted(spellings))).encode()).hexdigest()[:16]
    uses = Counter(map(loose, spellings))
    digests = (_digest(salt, text, exact=uses[loose(text)] > 1) for text in spellings)
    return Column(name, tuple(sorted(digests)), salt)


def places(texts: Sequence[str], column: Column) -> list[int | None]:
    """Each text's category. A known spelling wins, even `NA`; a near one must not be missing."""
    known = {category: at for at, category in enumerate(column.categories or ())}
    if salt := column.salt:
        forms = ((_digest(salt, text, True), _digest(salt, text, False)) for text in texts)
        return [known.get(exact, known.get(near)) for exact, near in forms]
    found = match([text if text in known else tidy(text) for text in texts], list(known))
    return [
        known.get(text, known.get(tidy(text))) if tidy(text) in MISSING else at
        for text, at in zip(texts, found, strict=True)
    ]


def is_missing(text: str, codes: Collection[str]) -> bool:
    return text in MISSING or is_missing_code(text, codes)


def is_missing_code(text: str, codes: Collection[str]) -> bool:
    """Words must be spelled as given, and numbers be equal."""
    if not codes or text in codes:
        return bool(codes)
    return isinstance(key := loose(text), float) and text[-1].isdigit() and key in map(loose, codes)


def _digest(salt: str, text: str, exact: bool) -> str:
    form = f"={text}" if exact else f"~{loose(text)}"
    return "#" + hashlib.sha256((salt + form).encode(errors="replace")).hexdigest()[:16]
