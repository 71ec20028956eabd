"""Seeded train, validation and test splits in which no scaffold or compound is on two sides."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from nmrbench.errors import InputError
from nmrbench.problems.duplicates import compounds
from nmrbench.problems.model import Problem

PARTS = ("train", "validation", "test")


@dataclass(frozen=True)
class Split:
    """Each part keeps the set's order."""

    train: tuple[Problem, ...]
    validation: tuple[Problem, ...]
    test: tuple[Problem, ...]
    compound_of: dict[str, str]
    """For each id, a text that is equal for duplicates."""

    @property
    def parts(self) -> dict[str, tuple[Problem, ...]]:
        return dict(zip(PARTS, (self.train, self.validation, self.test), strict=True))


def split_by_scaffold(
    problems: Sequence[Problem], *, validation: float = 0.1, test: float = 0.1, seed: int = 0
) -> Split:
    """Deal whole scaffolds into parts of about those shares. The order of the problems makes no difference.

    Acyclic molecules have no scaffold to share, so each compound is dealt by itself.
    """
    check_shares(validation, test)
    compound_of = compounds(problems)
    groups = _groups(problems, compound_of)
    wanted = {"test": test, "validation": validation}
    needed = 1 + sum(share > 0 for share in wanted.values())
    if len(groups) < needed:
        raise InputError(
            f"A split into {needed} parts needs {needed} scaffolds or acyclic compounds, not {len(groups)}."
        )
    waiting = [groups[name] for name in sorted(groups, key=lambda name: _lot(seed, name))]
    part_of = ["train"] * len(problems)
    for part, share in wanted.items():
        if share:
            needed -= 1
            taken = _take(waiting, max(1, round(share * len(problems))), leave=needed)
            for index in (index for place in taken for index in waiting[place]):
                part_of[index] = part
            waiting = [group for place, group in enumerate(waiting) if place not in taken]
    train, validated, tested = (
        tuple(problem for problem, its_part in zip(problems, part_of, strict=True) if its_part == part)
        for part in PARTS
    )
    ids = (problem.id for problem in problems)
    return Split(train, validated, tested, dict(zip(ids, compound_of, strict=True)))


def check_shares(validation: float, test: float) -> None:
    if not (validation >= 0 and test >= 0 and 0 < validation + test < 1):
        raise InputError(
            "The validation and test shares must be from 0 up, and add up to between 0 and 1, "
            f"unlike {validation:g} and {test:g}."
        )


def _groups(problems: Sequence[Problem], compound_of: list[str]) -> dict[str, list[int]]:
    """Problems by scaffold. Tautomers can have different scaffolds, and then join them into one group."""
    merged: dict[str, str] = {}

    def root(name: str) -> str:
        while name in merged:
            name = merged[name]
        return name

    names = [problem.scaffold or compound for problem, compound in zip(problems, compound_of, strict=True)]
    first_name: dict[str, str] = {}
    for name, compound in zip(names, compound_of, strict=True):
        one, other = sorted((root(name), root(first_name.setdefault(compound, name))))
        if one != other:
            merged[other] = one
    groups = defaultdict(list)
    for index, name in enumerate(names):
        groups[root(name)].append(index)
    return groups


def _lot(seed: int, name: str) -> bytes:
    return hashlib.blake2b(f"{seed} {name}".encode(), digest_size=8).digest()


def _take(groups: list[list[int]], size: int, *, leave: int) -> set[int]:
    """The places of groups that fill a part. None fills more than half, unless nothing smaller is left."""
    taken: set[int] = set()
    room = size
    for largest in (math.ceil(size / 2), size):
        for place, group in enumerate(groups):
            if len(group) <= min(room, largest) and place not in taken and len(groups) - len(taken) > leave:
                taken.add(place)
                room -= len(group)
    return taken or {min(range(len(groups)), key=lambda place: len(groups[place]))}
