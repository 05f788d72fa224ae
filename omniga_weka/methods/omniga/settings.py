"""Reads the settings: the defaults, with the user's laid over them, checked."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta

from omniga_weka.core.errors import InputError
from omniga_weka.core.records import checked
from omniga_weka.engine.pool import call
from omniga_weka.methods.omniga.inputs.recipe import Genes
from omniga_weka.methods.omniga.learners import Learner
from omniga_weka.weka.options import check_classifiers

PROTOCOLS = ("cv", "paper", "readable")
SettingsSource: TypeAlias = str | PathLike[str] | Mapping[str, Any] | None
_Count = Annotated[int, Meta(ge=0)]
_Positive = Annotated[int, Meta(ge=1)]
_Several = Annotated[int, Meta(ge=2)]
_Chances = Annotated[Sequence[Annotated[float, Meta(ge=0, le=1)]], Meta(min_length=1)]


@dataclass(frozen=True)
class Settings:
    """docs/settings.md explains each. A protocol has those that its defaults name."""

    learners: Any  # Tables by name as they are given, and a tuple of Learners here.
    population: _Several
    generations: _Count
    depth: Annotated[int, Meta(ge=1, le=8)]
    crossover: _Chances
    mutation: _Chances
    addons: Sequence[Literal["smote", "es", "dl", "regimes"]]
    max_features: _Positive
    forest_sizes: Annotated[Sequence[_Positive], Meta(min_length=1)] = ()
    ensembles_win_ties: bool = False
    refit: bool = False
    folds: _Several = 1
    min_rows: _Count = 0
    max_categories: _Several | None = None
    ensemble_rounds: _Positive = 1
    least_gain: Annotated[float, Meta(ge=0, lt=1)] = 0
    max_terms: Annotated[int, Meta(ge=1, le=30)] = 1
    term_price: Annotated[float, Meta(ge=0)] = 0
    random_search: bool = False
    first_generation: Sequence[Annotated[Sequence[Mapping[str, Any]], Meta(min_length=1)]] = ()


def _read(source: SettingsSource) -> Mapping[str, Any]:
    if source is None or isinstance(source, Mapping):
        return source or {}
    try:
        return tomllib.loads(Path(source).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"The settings file {source} cannot be read: {error}") from None


def _overlay(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(below)
    for key, value in above.items():
        both_tables = isinstance(value, Mapping) and isinstance(below.get(key), Mapping)
        merged[key] = _overlay(below[key], value) if both_tables else value
    return merged


def _learners(protocol: str, tables: Mapping[str, Any], ask_weka: bool) -> tuple[Learner, ...]:
    learners, samples = [], []
    for name, table in tables.items():
        place = f"{protocol}.learners.{name}"
        table = checked(table, Learner, place)
        if not table.get("enabled", True):
            continue
        if "classname" not in table:
            raise InputError(f"The setting {place} needs a classname.")
        learner = Learner(table.pop("name", name), **table)
        for parameter in [*learner.parameters, *learner.early_stop, *learner.baseline]:
            if f"{{{parameter}}}" not in learner.options:
                raise InputError(f"{place}.options has no place for {{{parameter}}}.")
        for gene, values in learner.inputs.items():
            for value in values:
                checked({gene: value}, Genes, f"{place}.inputs")
        try:
            samples += [(each.classname, each.options) for each in learner.samples()]
        except (LookupError, ValueError) as error:
            raise InputError(f"{place}.options cannot be filled in: {error!r}.") from None
        learners.append(learner)
    if not learners:
        raise InputError(f"The setting {protocol}.learners leaves no learner enabled.")
    if ask_weka:
        call(check_classifiers, samples)
    return tuple(learners)


def _with_values(learner: Any, node: Mapping[str, Any]) -> dict[str, Any]:
    """The learner's value tables that lack a value of the node, with that value added."""
    found: dict[str, Any] = {}
    for kind in ("parameters", "inputs"):
        for key, values in checked(learner, Learner, "learners").get(kind, {}).items():
            if node.get(key, values[0]) not in values:
                found.setdefault(kind, {})[key] = [*values, node[key]]
    return found


def load_settings(
    protocol: str, source: SettingsSource, rows: int, problems: int, **overrides: int | None
) -> Settings:
    """The settings for `problems` two-class problems of `rows` rows, which share the budget."""
    if protocol not in PROTOCOLS:
        raise InputError(f"The protocol must be cv, paper or readable, not {protocol!r}.")
    everything, given = _read(Path(__file__).with_suffix(".toml")), dict(_read(source))
    named = {key: value for key, value in overrides.items() if value is not None}
    for section, table in given.items():
        given[section] = _checked_section(section, table, everything)
    own = given.get(protocol, {}) | checked(named, Settings)
    defaults = dict(everything[protocol])
    if "sizes" in defaults:
        defaults |= next(size for size in defaults.pop("sizes") if rows * problems <= size["rows"])
        del defaults["rows"]
    else:
        defaults["generations"] = max(2, defaults["generations"] // problems)
    merged = _overlay(defaults, own)
    for node in (node for tree in own.get("first_generation", ()) for node in tree):
        if (name := node.get("learner")) not in list(merged["learners"]):
            raise InputError(f"{protocol}.first_generation names no known learner: {name!r}.")
        merged["learners"] = _overlay(
            merged["learners"], {name: _with_values(merged["learners"][name], node)}
        )
    learners = _learners(protocol, merged.pop("learners"), ask_weka="learners" in own)
    return Settings(learners, **merged)


def _checked_section(protocol: str, table: Any, defaults: Mapping[str, Any]) -> dict[str, Any]:
    if protocol not in defaults:
        raise InputError(f"unknown setting {protocol!r}; there are {', '.join(defaults)}")
    own, known = checked(table, Settings, protocol), defaults[protocol]
    if foreign := [*own.keys() - known.keys() - set(*known.get("sizes", [])[:1])]:
        raise InputError(f"{min(foreign)} is no setting of the protocol {protocol}")
    if foreign := [*set(own.get("addons", ())) - set(known["addons"])]:
        raise InputError(f"{protocol}.addons cannot hold {foreign[0]!r}")
    if not isinstance(own.get("learners", {}), Mapping):
        raise InputError(f"{protocol}.learners must be a table")
    return own
