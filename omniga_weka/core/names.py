"""How values are spelled, and when two spellings name the same column, category or label."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from omniga_weka.core.errors import InputError

_GUARDED_FORMULAS = ("'=", "'+", "'-", "'@")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d\d?")


def tidy(text: str) -> str:
    """Without outer spaces or the apostrophe that guards a formula; accents composed."""
    text = text.strip()
    if text.startswith(_GUARDED_FORMULAS):
        text = text[1:]
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def spell(value: object) -> str:
    """A value as the user would write it: the label 1.0 is `1`."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def listing(names: Iterable[object], limit: int = 8) -> str:
    """The first few names, quoted, for a message."""
    quoted = [repr(spell(name)) for name in names]
    rest = f" and {len(quoted) - limit} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest


def name_lines(unit: str, lines: Sequence[int], limit: int = 50) -> str:
    """Runs are written as ranges, so that every line is named."""
    starts = [at for at, line in enumerate(lines) if not at or lines[at - 1] != line - 1]
    runs = [lines[start:end] for start, end in pairwise([*starts, len(lines)])]
    parts = [f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs]
    more = f" and {sum(map(len, runs[limit:])):,} more" if len(runs) > limit else ""
    return f"{unit}{'s' * (len(lines) > 1)} {', '.join(parts[:limit])}{more}"


def loose(name: str) -> str | float:
    """What is left of a name when all that `match` overlooks is taken away."""
    text = " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())
    if any(map(str.isalnum, text)):
        text = text.strip("'").removesuffix(".")
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    try:
        number = float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return text
    # Long digit strings would round to the same double.
    return number if math.isfinite(number) and abs(number) < 2**53 else text


def match(wanted: Iterable[str], known: Sequence[str]) -> list[int | None]:
    """The place of each wanted name among the known ones.

    An exact spelling wins. Otherwise letter case, stray spaces, `_` for a space, single quotes,
    a final period and the way that a number is written are overlooked, as long as only one known
    name fits.
    """
    exact = {name: place for place, name in enumerate(known)}
    keys = [loose(name) for name in known]
    uses = Counter(keys)
    near = {key: place for place, key in enumerate(keys) if uses[key] == 1}
    return [exact[name] if name in exact else near.get(loose(name)) for name in wanted]


def find_columns(wanted: Iterable[str], names: Sequence[str]) -> list[str]:
    """The data's own spelling of the wanted columns, all of which must be there."""
    wanted = [wanted] if isinstance(wanted, str) else list(wanted)
    places = match(wanted, names) if wanted else []
    if absent := [name for name, at in zip(wanted, places, strict=True) if at is None]:
        raise InputError(f"there is no column {listing(absent)}; the columns are {listing(names)}")
    return [names[at] for at in places if at is not None]
