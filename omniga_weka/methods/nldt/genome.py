"""What the upper level evolves, the exponents and the modulus flag, and its operators."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from omniga_weka.methods.nldt.rule import MAX_EXPONENT, MAX_TERMS, Term

_CROSSOVER_CHANCE = 0.9
_ZEROING_CHANCE = 0.75
_SMALL_STEP_CHANCE = 0.75
_FLIP_CHANCE = 0.1
_REDRAWS = 10

# The exponent matrix without its zeros: (term, feature) to exponent.
Entries: TypeAlias = dict[tuple[int, int], int]


@dataclass(frozen=True)
class Genome:
    """Distinct, non-empty terms in sorted order, so that equal rules have equal genomes."""

    terms: tuple[Term, ...]
    modulus: bool


def to_entries(terms: Iterable[Term]) -> Entries:
    return {(row, feature): power for row, term in enumerate(terms) for feature, power in term}


def to_genome(entries: Entries, modulus: bool) -> Genome:
    rows: list[list[tuple[int, int]]] = [[] for _ in range(MAX_TERMS)]
    for (row, feature), exponent in sorted(entries.items()):
        if exponent:
            rows[row].append((feature, exponent))
    return Genome(tuple(sorted({tuple(row) for row in rows if row})), modulus)


def first_genomes(count: int, width: int, rng: np.random.Generator) -> list[Genome]:
    """Genomes of one exponent, covering the `width` features in turn."""
    exponents = rng.integers(1, MAX_EXPONENT + 1, count) * rng.choice([-1, 1], count)
    drawn = (
        to_genome({(0, index % width): int(exponent)}, rng.random() < 0.5)
        for index, exponent in enumerate(exponents)
    )
    return list(dict.fromkeys(drawn))


def cross(mother: Entries, father: Entries, rng: np.random.Generator) -> tuple[Entries, Entries]:
    """Swap each pair of corresponding entries with even odds."""
    first, second = dict(mother), dict(father)
    if rng.random() < _CROSSOVER_CHANCE:
        for place in sorted(mother.keys() | father.keys()):
            if rng.random() < 0.5:
                first[place], second[place] = father.get(place, 0), mother.get(place, 0)
    return first, second


def mutate(entries: Entries, modulus: bool, width: int, rng: np.random.Generator) -> Genome:
    """Change each entry with chance 1 / width, and sometimes the modulus flag."""
    entries = dict(entries)
    for index in np.flatnonzero(rng.random(MAX_TERMS * width) < 1 / width).tolist():
        place = divmod(index, width)
        zeroing, size, direction = rng.random(3).tolist()
        step = (1 if size < _SMALL_STEP_CHANCE else 2) * (1 if direction < 0.5 else -1)
        moved = max(-MAX_EXPONENT, min(MAX_EXPONENT, entries.get(place, 0) + step))
        entries[place] = 0 if zeroing < _ZEROING_CHANCE else moved
    return to_genome(entries, modulus != (rng.random() < _FLIP_CHANCE))


def one_shorter(genome: Genome) -> list[Genome]:
    """The genomes that lack one of this one's exponents."""
    entries = to_entries(genome.terms)
    shorter = (to_genome(entries | {place: 0}, genome.modulus) for place in entries)
    return [other for other in shorter if other.terms]


def make_new(
    genome: Genome, seen: Container[Genome], width: int, rng: np.random.Generator
) -> Genome | None:
    """Redraw entries until the genome is neither empty nor seen. None if that fails."""
    for _ in range(_REDRAWS):
        if genome.terms and genome not in seen:
            return genome
        entries = to_entries(genome.terms)
        # Among many features, a blind draw would hardly ever retune an exponent in use.
        if entries and rng.random() < 0.5:
            place = list(entries)[rng.integers(len(entries))]
        else:
            place = divmod(int(rng.integers(MAX_TERMS * width)), width)
        entries[place] = int(rng.integers(-MAX_EXPONENT, MAX_EXPONENT + 1))
        genome = to_genome(entries, genome.modulus)
    return None
