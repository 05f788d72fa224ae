"""The one place where values become HTML, and so where users' text is escaped."""

import math
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def _figure(value: float, digits: int = 3) -> str:
    return "n/a" if math.isnan(value) else f"{value:z.{digits}f}"


def _interval(ends: list[float]) -> str:
    return "n/a" if math.isnan(ends[0]) else " to ".join(map(_figure, ends))


def _count(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").removesuffix(".")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("omniga_weka.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": _figure, "interval": _interval, "amount": _count}
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)
