"""The upper level: a GA for the fewest exponents whose rule splits a node purely enough."""

from collections.abc import Container
from concurrent.futures import Executor
from itertools import chain, repeat

import numpy as np

from omniga_weka.methods.nldt.genome import (
    Genome,
    cross,
    first_genomes,
    make_new,
    mutate,
    one_shorter,
    to_entries,
)
from omniga_weka.methods.nldt.lower import Candidate, fit_weights
from omniga_weka.methods.nldt.rows import NodeRows, gini
from omniga_weka.methods.nldt.rule import count_exponents
from omniga_weka.methods.nldt.settings import Settings

_SEARCH_ROWS = 2000
_WINDOW = 5
_TOLERANCE = 0.001
# Blocks have their own seeds and a fixed size, so the worker count cannot change a result.
_BLOCK = 64


def exponent_cost(rows: NodeRows, settings: Settings) -> float:
    """The impurity that an exponent must remove. Chance alone removes about Gini / rows."""
    return settings.parsimony * gini(rows.totals) / min(float(rows.weights.sum()), _SEARCH_ROWS)


def search_rule(
    rows: NodeRows, settings: Settings, rng: np.random.Generator, pool: Executor
) -> list[Candidate]:
    """Each generation's best rule, even if it leaves more impurity than the settings allow."""
    cost = exponent_cost(rows, settings)
    rows = rows.sample(_SEARCH_ROWS, rng)
    width = len(rows.scaled)
    size = settings.population_for(width)

    def rank(candidate: Candidate) -> tuple[float, ...]:
        exponents = count_exponents(candidate.genome.terms)
        if candidate.impurity <= settings.impurity:
            return 0, exponents, candidate.impurity, candidate.genome.modulus
        return 1, candidate.impurity + cost * exponents, exponents, candidate.genome.modulus

    genomes = first_genomes(max(size, width), width, rng)
    seen = set(genomes)
    population: list[Candidate] = []
    leaders: list[Candidate] = []
    for _ in range(settings.generations):
        blocks = [genomes[start : start + _BLOCK] for start in range(0, len(genomes), _BLOCK)]
        fitted = pool.map(fit_weights, blocks, repeat(rows), rng.spawn(len(blocks)))
        population = sorted(chain(population, *fitted), key=rank)[:size]
        leaders.append(population[0])
        if _finished(leaders):
            break
        genomes = _breed(population, size, seen, width, rng)
        seen.update(genomes)
    return leaders


def _finished(leaders: list[Candidate]) -> bool:
    best = leaders[-1]
    exponents = count_exponents(best.genome.terms)
    if exponents == 1 and best.impurity == 0:
        return True
    if len(leaders) <= _WINDOW:
        return False
    earlier = leaders[-1 - _WINDOW]
    return (
        count_exponents(earlier.genome.terms) == exponents
        and earlier.impurity - best.impurity <= _TOLERANCE * best.impurity
    )


def _breed(
    ranked: list[Candidate],
    size: int,
    seen: Container[Genome],
    width: int,
    rng: np.random.Generator,
) -> list[Genome]:
    # Among many features, mutation would hardly ever clear an idle exponent from the leader.
    children: list[Genome | None] = [*one_shorter(ranked[0].genome)]
    for winners in rng.integers(len(ranked), size=((size + 1) // 2, 2, 2)).min(axis=2):
        mother, father = (ranked[winner] for winner in winners)
        # A rule's terms are in order of weight, so terms of like importance are crossed.
        crossed = cross(to_entries(mother.rule.terms), to_entries(father.rule.terms), rng)
        for entries, parent in zip(crossed, (mother, father), strict=True):
            child = mutate(entries, parent.genome.modulus, width, rng)
            children.append(make_new(child, seen, width, rng))
    return [child for child in dict.fromkeys(children) if child and child not in seen]
