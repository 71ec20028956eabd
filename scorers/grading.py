"""From a response or an answer to a grade."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from nmrbench.names import Expect, Status, resolve_name
from nmrbench.scorers.comparison import compare, structure
from nmrbench.scorers.extraction import extract_answer, split_ranked
from nmrbench.scorers.grades import Grade
from nmrbench.scorers.outcomes import Outcome

resolve = resolve_name


def grade(response: str, key_smiles: str, *, expect: Expect = "name", truncated: bool = False) -> Grade:
    """Grade a whole response. `truncated` says that it was cut off by a token limit."""
    answer = extract_answer(response)
    if answer is None:
        return Grade(Outcome.TRUNCATED if truncated else Outcome.NO_ANSWER, key_smiles)
    return grade_ranked(split_ranked(answer), key_smiles, expect=expect)


def grade_answer(answer: str | None, key_smiles: str, *, expect: Expect = "name") -> Grade:
    """Grade the text of one answer: a name, SMILES, another identifier or a molfile."""
    structure(key_smiles)
    found = resolve(answer or "", expect)
    if found.smiles is not None:
        outcome = compare(key_smiles, found.smiles)
    else:
        outcome = Outcome.ERROR if found.status is Status.RESOLVER_ERROR else Outcome(found.status)
    rank = 1 if outcome is Outcome.CORRECT else None
    candidates = (answer,) if answer else ()
    return Grade(
        outcome, key_smiles, answer, found.status, found.smiles, found.route, found.reason, rank, candidates
    )


def grade_ranked(answers: Sequence[str], key_smiles: str, *, expect: Expect = "name") -> Grade:
    """Grade a list of answers, best first."""
    if len(answers) < 2:
        return grade_answer(answers[0] if answers else None, key_smiles, expect=expect)
    grades = (grade_answer(answer, key_smiles, expect=expect) for answer in answers)
    first = next(grades)
    rank = first.rank or next((place for place, later in enumerate(grades, 2) if later.correct), None)
    return replace(first, rank=rank, candidates=tuple(answers))


def grade_many(pairs: Iterable[tuple[str, str]], *, expect: Expect = "name") -> list[Grade]:
    """Grade many (answer, key SMILES) pairs, in order."""
    return [grade_answer(answer, key, expect=expect).with_details() for answer, key in pairs]
