"""Markdown tables, for every study and benchmark."""

import re
from collections.abc import Sequence


def markdown_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Padded, to be read in a terminal too. A column that holds figures is set to the right."""
    columns = []
    for heading, *cells in zip(headings, *rows, strict=True):
        right = any(re.match(r"-?\d", cell) for cell in cells)
        heading, *cells = map(escaped, [heading, *cells])
        width = max(map(len, [heading, "---", *cells]))
        rule = ":".rjust(width, "-") if right else "-" * width
        pad = str.rjust if right else str.ljust
        columns.append([pad(cell, width) for cell in (heading, rule, *cells)])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&]|^\+", r"\\\g<0>", text)
