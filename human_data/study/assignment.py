"""Which problems a study uses, and who gets which."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest

from nmrbench.errors import InputError
from nmrbench.human_data.study.model import Protocol
from nmrbench.problems import Flag, Problem, ProblemSet


def choose_pool(problems: ProblemSet, protocol: Protocol, only: Sequence[str] = ()) -> list[Problem]:
    """The problems that may be assigned: unflagged ones, from among `only` if that is given."""
    if not protocol.required:
        raise InputError("A study needs at least one easy, moderate or hard problem for each participant.")
    # A set that has one nucleus throughout is no worse for it.
    harmless = {flag for flag in (Flag.NO_1H, Flag.NO_13C) if all(flag in each.flags for each in problems)}
    sound = {problem.id: problem for problem in problems if harmless.issuperset(problem.flags)}
    for id in only:
        if id not in problems.by_id:
            raise InputError(f"{problems.name} has no problem {id!r}.")
        if id not in sound:
            raise InputError(
                f"Problem {id} is flagged ({', '.join(problems.by_id[id].flags)}): leave it out."
            )
    offered = [sound[id] for id in dict.fromkeys(only)] or list(sound.values())
    chance = random.Random(protocol.seed)
    pool: list[Problem] = []
    for difficulty, required in protocol.required.items():
        level = [problem for problem in offered if problem.difficulty is difficulty]
        level = sorted(level, key=lambda _: chance.random())[: protocol.pool]
        if len(level) < required + protocol.optional:
            raise InputError(
                f"Each participant needs {required} {difficulty} problems and {protocol.optional} optional "
                f"ones, but there are {len(level)} unflagged {difficulty} problems to draw on. "
                f"Lower --{difficulty} or --optional."
            )
        pool += level
    return pool


def deal(pool: Sequence[Problem], protocol: Protocol) -> Iterator[list[tuple[Problem, bool]]]:
    """Each participant's problems in turn, with whether they are optional.

    Everyone gets the least used ones, so however many codes are handed out in order, the problems of
    one difficulty have been required equally often, to within one.
    """
    chance = random.Random(protocol.seed)
    levels = {level: [each for each in pool if each.difficulty is level] for level in protocol.required}
    uses: Counter[tuple[str, bool]] = Counter()

    def draw(choices: Sequence[Problem], count: int, optional: bool) -> list[Problem]:
        drawn = nsmallest(count, choices, key=lambda problem: uses[problem.id, optional] + chance.random())
        uses.update((problem.id, optional) for problem in drawn)
        return drawn

    while True:
        required: list[Problem] = []
        extra: list[Problem] = []
        for difficulty, count in protocol.required.items():
            required += draw(levels[difficulty], count, optional=False)
            taken = {problem.id for problem in required}
            rest = [problem for problem in levels[difficulty] if problem.id not in taken]
            extra += draw(rest, protocol.optional, optional=True)
        yield [(problem, False) for problem in required] + [(problem, True) for problem in extra]
