"""Answers given as JSON."""

import json
import re
from collections.abc import Iterator

_RANKING_FIELDS = (
    "finalanswer",
    "answer",
    "candidates",
    "answers",
    "predictions",
    "prediction",
    "ranking",
    "result",
)
_STRUCTURE_FIELDS = (
    *(
        "smiles",
        "predictedsmiles",
        "iupacname",
        "iupac",
        "name",
        "commonname",
        "compoundname",
        "moleculename",
    ),
    *("compound", "molecule", "structure"),
)
_OPENING = re.compile(r"""\{\s*["']|^ {0,8}\[\s*["{]|(?<=[:>] )\[\s*["{]""", re.MULTILINE)
# For what json refuses: single quotes, a missing brace, or a SMILES backslash left unescaped.
_LOOSE_FIELD = re.compile(r"""(["'])(\w{1,30})\1\s*:\s*(["'])(.{1,2000}?)\3\s*(?:[,}\n]|$)""")
_MAX_TRIES = 200


def json_answers(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and answer of each JSON value that holds one. A ranking becomes a numbered list."""
    position = 0
    for _ in range(_MAX_TRIES):
        opening = _OPENING.search(text, position)
        if opening is None:
            return
        start = opening.start() + len(opening[0]) - len(opening[0].lstrip())
        try:
            value, position = json.JSONDecoder(strict=False).raw_decode(text, start)
        except (ValueError, RecursionError):
            position = text.find("}", start) + 1 or len(text)
            value = {field[2]: field[4] for field in _LOOSE_FIELD.finditer(text[start:position])}
        if answer := _answer_in(value, depth=0):
            yield start, position, answer


def _answer_in(value: object, depth: int) -> str:
    if isinstance(value, str):
        return value.strip()
    if depth > 5:
        return ""
    if isinstance(value, list):
        if all(isinstance(item, dict) and isinstance(item.get("rank"), int) for item in value):
            value = sorted(value, key=lambda item: item["rank"])
        entries = [_answer_in(item, depth + 1).replace("\n", "; ") for item in value]
        if len(entries) < 2 or not any(entries):
            return "".join(entries)
        return "\n".join(f"{place}. {entry or '?'}" for place, entry in enumerate(entries, 1))
    if not isinstance(value, dict):
        return ""
    fields = {re.sub("[^a-z]", "", name.lower()): item for name, item in value.items()}
    for name in _RANKING_FIELDS:
        if answer := _answer_in(fields.get(name), depth + 1):
            return answer
    # A name and a SMILES are both kept, so that they are checked against each other.
    return "\n".join(filter(None, (_answer_in(fields.get(name), depth + 1) for name in _STRUCTURE_FIELDS)))
