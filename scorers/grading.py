"""From a response or an answer to a grade."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from nmrbench.chem.identity import Structure
from nmrbench.names import Expect, Resolver, Status
from nmrbench.names.resolver import OFFLINE
from nmrbench.parallel import map_in_processes
from nmrbench.scorers import extraction
from nmrbench.scorers.comparison import compare
from nmrbench.scorers.grades import Grade
from nmrbench.scorers.outcomes import Outcome

Pair = tuple[str, str]

_BATCH = 250
_WORTH_PROCESSES = 4000


def grade(
    response: str,
    key_smiles: str,
    *,
    expect: Expect = "name",
    truncated: bool = False,
    resolver: Resolver = OFFLINE,
) -> Grade:
    """Grade a whole response. `truncated` says that a token limit cut it off."""
    found = extraction.extract(response or "", cut_off=truncated)
    if found.truncated:
        return Grade(Outcome.TRUNCATED, key_smiles, reason="The response ends before its answer.")
    answers = extraction.split_ranked(found.answer) if found.answer else []
    return grade_ranked(answers, key_smiles, expect=expect, resolver=resolver)


def grade_answer(
    answer: str | None, key_smiles: str, *, expect: Expect = "name", resolver: Resolver = OFFLINE
) -> Grade:
    """Grade the text of one answer: a name, SMILES, another identifier or a molfile."""
    Structure.of_smiles(key_smiles)  # A bad key is an error even where there is no answer.
    found = resolver.resolve(answer or "", expect)
    if found.smiles is not None:
        outcome = compare(key_smiles, found.smiles)
    else:
        outcome = Outcome.ERROR if found.status is Status.RESOLVER_ERROR else Outcome(found.status)
    return Grade(
        outcome,
        key_smiles,
        answer=answer,
        status=found.status,
        smiles=found.smiles,
        route=found.route,
        reason=found.reason,
        rank=1 if outcome is Outcome.CORRECT else None,
        candidates=(answer,) if answer else (),
    )


def grade_ranked(
    answers: Sequence[str], key_smiles: str, *, expect: Expect = "name", resolver: Resolver = OFFLINE
) -> Grade:
    """Grade a list of answers, best first. An invalid or repeated entry keeps its place."""
    grades = (
        grade_answer(answer, key_smiles, expect=expect, resolver=resolver) for answer in answers or [""]
    )
    first = next(grades)
    if len(answers) < 2:
        return first
    rank = first.rank or next((place for place, later in enumerate(grades, 2) if later.correct), None)
    return replace(first, rank=rank, candidates=tuple(answers))


def grade_many(
    pairs: Iterable[Pair],
    *,
    expect: Expect = "name",
    extract: bool = False,
    details: bool = True,
    resolver: Resolver = OFFLINE,
    progress: Callable[[int], object] | None = None,
) -> list[Grade]:
    """Grade many (answer, key SMILES) pairs on all cores, and return the grades in order.

    Args:
        extract: Whether the texts are whole responses.
        details: Whether to work out error kinds and similarities now, rather than when they are read.
        progress: Called with the number of distinct pairs in each batch that is done.
    """
    pairs = list(pairs)
    # Sorted by key, so that what is worked out about a key serves all its answers.
    distinct = sorted(dict.fromkeys(pairs), key=lambda pair: pair[1])
    batches = [distinct[start : start + _BATCH] for start in range(0, len(distinct), _BATCH)]
    grade_batch = partial(_grade_batch, expect=expect, extract=extract, details=details, resolver=resolver)
    # One process keeps to the web's rate limits. Without details, OPSIN already fills a second core.
    if len(distinct) >= _WORTH_PROCESSES and details and not resolver.uses_web:
        graded = map_in_processes(grade_batch, batches)
    else:
        graded = map(grade_batch, batches if extract else _read_ahead(batches, resolver))
    grades = dict(zip(distinct, chain.from_iterable(_reported(graded, progress)), strict=True))
    return [grades[pair] for pair in pairs]


def _grade_batch(
    pairs: list[Pair], expect: Expect, extract: bool, details: bool, resolver: Resolver
) -> list[Grade]:
    if not extract:
        resolver.prefetch(text for text, _ in pairs if text)
    grade_one = grade if extract else grade_answer
    grades = (grade_one(text, key, expect=expect, resolver=resolver) for text, key in pairs)
    return [one.with_details() if details else one for one in grades]


def _read_ahead(batches: list[list[Pair]], resolver: Resolver) -> Iterator[list[Pair]]:
    for number, batch in enumerate(batches):
        resolver.prefetch(text for coming in batches[number : number + 2] for text, _ in coming if text)
        yield batch


def _reported(
    batches: Iterable[list[Grade]], progress: Callable[[int], object] | None
) -> Iterator[list[Grade]]:
    for batch in batches:
        if progress:
            progress(len(batch))
        yield batch
