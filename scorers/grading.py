"""From a response or an answer to a grade."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from nmrbench.chem.identity import Structure
from nmrbench.names import Expect, Resolution, Resolver, Status
from nmrbench.names.identifiers import looks_like_smiles
from nmrbench.names.resolver import OFFLINE
from nmrbench.parallel import process_pool, worker_count
from nmrbench.scorers import extraction
from nmrbench.scorers.comparison import compare
from nmrbench.scorers.grades import Grade
from nmrbench.scorers.outcomes import Outcome

Pair = tuple[str, str]

_BATCH = 1000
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
    return _judge(answer, resolver.resolve(answer or "", expect), key_smiles)


def _judge(answer: str | None, found: Resolution, key_smiles: str) -> Grade:
    Structure.of_smiles(key_smiles)  # A bad key is an error even where there is no answer.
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
    # One process keeps to the web's rate limits. Without details, OPSIN already fills the second core.
    fan_out = len(distinct) >= _WORTH_PROCESSES and details and not resolver.uses_web and worker_count() > 1
    grade_batch = partial(_grade_batch, expect=expect, extract=extract, details=details, resolver=resolver)
    if fan_out:
        names = (_names_in(batch, expect, resolver) if not extract else {} for batch in batches)
        graded = process_pool().map(grade_batch, batches, names)
    else:
        graded = (grade_batch(batch, {}) for batch in batches)
    grades: dict[Pair, Grade] = {}
    for batch, batch_grades in zip(batches, graded, strict=True):
        grades.update(zip(batch, batch_grades, strict=True))
        if progress:
            progress(len(batch))
    return [grades[pair] for pair in pairs]


def _names_in(pairs: list[Pair], expect: Expect, resolver: Resolver) -> dict[str, Resolution]:
    """Names are read before the work is handed out, so that no worker need start an OPSIN of its own."""
    names = [text for text, _ in pairs if text and not looks_like_smiles(text)]
    return dict(zip(names, resolver.resolve_many(names, expect), strict=True))


def _grade_batch(
    pairs: list[Pair],
    read: dict[str, Resolution],
    expect: Expect,
    extract: bool,
    details: bool,
    resolver: Resolver,
) -> list[Grade]:
    if extract:
        grades = (grade(text, key, expect=expect, resolver=resolver) for text, key in pairs)
    else:
        unread = resolver.resolve_many([text or "" for text, _ in pairs if text not in read], expect)
        grades = (_judge(text, read.get(text) or next(unread), key) for text, key in pairs)
    return [one.with_details() if details else one for one in grades]
