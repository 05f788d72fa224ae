"""A View as plain text."""

from collections.abc import Iterator

from omniga_weka.core.view import Box, Grid, Rule, Section, View


def as_text(view: View, flags: bool = False) -> str:
    """`flags` adds each node's Weka class and options to its plain name."""
    return "\n".join(line for each in view.sections for line in _section(each, flags)).strip()


def _section(section: Section, flags: bool) -> Iterator[str]:
    if section.title:
        yield f"\n== {section.title} =="
    yield from section.summary
    for drawing in section.drawings:
        yield f"\n{drawing.title}" if drawing.title else ""
        root = drawing.root
        if root.kind == "node":
            yield from [_node(root, flags), *_branches(root, flags)]
        else:
            yield from _formulas(root)
    for place, rule in enumerate(section.rules):
        yield f"{'OR' if place else 'IF'} {rule.clause}  [{_figures(rule)}]"
    if section.rules:
        yield f"THEN {section.outcome}"
    for grid in section.grids:
        yield from _grid(grid)
    yield from section.notes
    if section.listing:
        yield f"\n{section.listing}"


def _grid(grid: Grid) -> Iterator[str]:
    yield from ["", grid.title] if grid.title else [""]
    rows = [grid.headings, *grid.rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join(["", name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()


def _node(box: Box, flags: bool) -> str:
    options = f"[{box.options}]" if flags and box.options else ""
    return " ".join(filter(None, [box.title, options, box.facts and f"({box.facts})"]))


def _branches(box: Box, flags: bool) -> Iterator[str]:
    for side, (test, child) in enumerate(box.branches):
        stem, indent = ("|- ", "|  ") if side == 0 else ("`- ", "   ")
        yield f"{stem}{test}: {_node(child, flags)}"
        yield from (indent + line for line in _branches(child, flags))


def _formulas(box: Box) -> Iterator[str]:
    if not box.branches:
        yield f"predict {box.title!r}  ({box.facts})"
    for opening, (_, child) in zip((f"if {box.title}:", "else:"), box.branches, strict=False):
        yield opening
        yield from ("    " + line for line in _formulas(child))


def _figures(rule: Rule) -> str:
    verdict = {None: "", True: ", significant", False: ", not significant"}[rule.significant]
    shares = f"accuracy {rule.accuracy:.0%}, coverage {rule.coverage:.0%}"
    return f"{shares}, log10 P {rule.log10_p:.1f}{verdict}"
