"""From a response to the text of the last answer that it commits to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from nmrbench.names.markup import closing_index, plain_text
from nmrbench.names.phrases import is_placeholder
from nmrbench.scorers.closing_words import closing_answer, is_about_a_molecule, sentence_answer
from nmrbench.scorers.json_answers import json_answers

MAX_RANKED = 100
_SEARCHED = 50_000
"""Only this many last characters outside thinking are searched, since a response can run away."""

_THINKING = r"(?:think|thinking|thought|reasoning|reflection|scratchpad)"
_THINKING_TAG = re.compile(
    rf"(?P<end></{_THINKING}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>)|"
    rf"<{_THINKING}(?: [^<>]{{0,2000}})?>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis",
    re.IGNORECASE,
)
_SCRATCHPAD = re.compile(r"#{2,3} ?(?:start |end )?scratchpad(?: ?#{2,3})?", re.IGNORECASE)
_DECORATION = r"[#*_=\[\]]{0,6} ?"
_MARKER = re.compile(
    rf"(?P<end></ ?(?:final[_ -]?)?answer ?>|\[/answer\]|"
    rf"{_DECORATION}(?<![a-z])end[ _](?:of )?answer\b ?{_DECORATION})|"
    rf"<(?:final[_ -]?)?answer ?>|\[answer\]|{_DECORATION}(?<![a-z])(?:start|"
    rf"begin)[ _](?:of )?answer\b ?[#*_=:\]]{{0,6}}",
    re.IGNORECASE,
)
_BOX = re.compile(r"\\(?:boxed|fbox) ?(?=\{)")
_STYLED = re.compile(r"\A\\(?:text|math)[a-z]*\{([^{}]*)\}\Z")
_OR = re.compile(r"[$\\()\s,]*(?:\\text\{)? ?(?:or|and)[}$\\()\s]*")
_FORMULA_OR_NUMBER = re.compile(r"[\d.]+|C\d+H\d+(?:[A-Z][a-z]?\d*)*")
_FINAL = re.compile(
    r"\b(?:(?:final|correct|corrected|revised) (?:answer|structure)(?: \([\w ]{1,30}\))?[*_ ]{0,4}(?::|"
    r"\bis\b|$)|"
    r"(?:the|my) answer (?:is|should be|must be)\b|^[#*_>\- ]{0,8}answer[*_ ]{0,4}(?::|$))[*_]{0,3}:?",
    re.IGNORECASE | re.MULTILINE,
)
_FENCE = re.compile(
    r"```(?:[a-z]*\n)?(.*?)```|<(smiles|name|iupac\w*|molecule|prediction)>(.{0,2000}?)</\2>", re.S | re.I
)
_ENTRY = re.compile(r"(?:^[ *#>-]{0,6}|(?<=[ ,;]))(?:(?:rank|candidate) )?(\d{1,3})[.):][* ]*? ", re.M | re.I)
_LIST_LINE = re.compile(r"[ *#>-]{0,6}(?:(?:rank|candidate) )?\d{1,3}[.):]\** ", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Extraction:
    answer: str | None
    truncated: bool = False


@dataclass(frozen=True, slots=True)
class _Claim:
    """A stretch of the response that is marked as the answer."""

    start: int
    end: int
    text: str
    finished: bool = True


def extract_answer(response: str) -> str | None:
    """The text of the last answer that a response commits to, or None. Thinking is never read."""
    return extract(response).answer


def extract(response: str, *, cut_off: bool = False) -> Extraction:
    """`cut_off` says that a token limit ended the response, so that only a finished answer can count."""
    visible = _without_thinking(response)
    if visible is None:
        return Extraction(None, truncated=True)
    text = visible[-_SEARCHED:]
    claim = _last_claim(text, cut_off)
    if cut_off and not (claim and claim.finished):
        return Extraction(None, truncated=True)
    answer = claim.text if claim else _unmarked_answer(_after_scratchpad(text))
    return Extraction(answer if answer and not is_placeholder(answer) else None)


def split_ranked(answer: str) -> list[str]:
    """The entries of a list numbered from 1, best first. Any other answer is a list of one."""
    marks: list[re.Match[str]] = []
    for mark in _ENTRY.finditer(answer) if "M  END" not in answer else ():
        if int(mark[1]) == len(marks) + 1:
            marks.append(mark)
    if len(marks) < 2 or not (answer[: marks[0].start()].strip() or ":").rstrip("*").endswith(":"):
        return [answer]
    ends = [mark.start() for mark in marks[1:]] + [len(answer)]
    entries = [
        answer[mark.end() : end].strip().split("\n\n")[0] for mark, end in zip(marks, ends, strict=True)
    ]
    return [entry.rstrip(",;") for entry in entries[:MAX_RANKED]]


def _without_thinking(response: str) -> str | None:
    """None if a thinking block is left open. A lone closing tag ends thinking that the prompt opened."""
    kept: list[str] = []
    start, thinking = 0, False
    for tag in _THINKING_TAG.finditer(response):
        if tag["end"]:
            kept = kept if thinking else []
            start, thinking = tag.end(), False
        elif not thinking:
            kept.append(response[start : tag.start()])
            thinking = True
    return None if thinking else "\n".join([*kept, response[start:]])


def _after_scratchpad(text: str) -> str:
    pieces = _SCRATCHPAD.split(text)
    return pieces[-1] if len(pieces) > 2 else text


def _last_claim(text: str, cut_off: bool) -> _Claim | None:
    """Of claims that overlap, the template's markers count. An echo of the template's own words does not."""
    marked = list(_between_markers(text, cut_off))
    others = [claim for claim in _wrapped(text) if not _overlaps(claim, marked)]
    others += [claim for claim in _announced(text) if not _overlaps(claim, marked + others)]
    claims = [claim for claim in marked + others if not (claim.finished and _says_nothing(claim.text))]
    ordered = sorted(claims or marked or others, key=lambda claim: claim.start)
    if not ordered:
        return None
    last = ordered.pop()
    while ordered and _OR.fullmatch(text, ordered[-1].end, last.start):
        earlier = ordered.pop()
        last = _Claim(earlier.start, last.end, f"{earlier.text} or {last.text}", last.finished)
    return last


def _says_nothing(text: str) -> bool:
    return is_placeholder(text) or _FORMULA_OR_NUMBER.fullmatch(plain_text(text[:100])) is not None


def _overlaps(claim: _Claim, others: list[_Claim]) -> bool:
    return any(claim.start < other.end and other.start < claim.end for other in others)


def _between_markers(text: str, cut_off: bool) -> Iterator[_Claim]:
    markers = list(_MARKER.finditer(text))[-50:]
    if len(markers) == 1 and markers[0]["end"]:
        line = text[: markers[0].start()].rstrip().rsplit("\n", 1)[-1]
        if is_about_a_molecule(line, strictly=True):
            yield _Claim(text.rfind(line), markers[0].end(), line)
    for marker, following in pairwise([*markers, None]):
        if marker is None or marker["end"]:
            continue
        held = text[marker.end() : following.start() if following else None]
        if following and following["end"]:
            yield _Claim(marker.start(), following.end(), _unpacked(held))
        elif is_about_a_molecule(answer := _unpacked(_first_block(held))) or (cut_off and not following):
            yield _Claim(marker.start(), marker.end() + len(held), answer, finished=False)


def _wrapped(text: str) -> Iterator[_Claim]:
    """Boxes and JSON."""
    for box in list(_BOX.finditer(text))[-20:]:
        if end := closing_index(text, box.end()):
            content = text[box.end() + 1 : end].strip()
            yield _Claim(box.start(), end + 1, _STYLED.sub(r"\1", content))
    yield from (_Claim(*found) for found in json_answers(text))


def _announced(text: str) -> Iterator[_Claim]:
    for label in list(_FINAL.finditer(text))[-20:]:
        rest = text[label.end() :]
        block = _first_block(rest)
        is_sentence = not label[0].rstrip("*_ ").endswith(":") and rest[:1] == " "
        answer = sentence_answer(block) if is_sentence else _unpacked(block)
        end = label.end() + rest.find(block) + len(block)
        if is_about_a_molecule(answer):
            yield _Claim(label.start(), end, answer, finished=end < len(text) or block.endswith("."))


def _first_block(text: str) -> str:
    """A fenced block or a list, or else the first line with any labelled lines that follow it."""
    text = text.strip()
    if text.startswith(("```", "\\[", "$$")) and (end := re.search(r"```|\\\]|\$\$", text[2:])):
        return text[: end.end() + 2]
    first, *lines = text[:5000].split("\n")
    is_list = _LIST_LINE.match(first) or first.endswith(":")
    block = [first]
    for line in lines:
        follows = re.match(r"[ *-]*(?:or\b|(?:smiles|iupac|name)[\w *]*:)", line, re.IGNORECASE)
        in_bullets = first[:2] in ("- ", "* ") and line[:2] == first[:2]
        if not (follows or in_bullets or (is_list and (_LIST_LINE.match(line) or not line.strip()))):
            return "\n".join([*block, line] if first.endswith(":") and len(block) < 3 else block).strip()
        block.append(line)
    return "\n".join(block).strip()


def _unpacked(text: str) -> str:
    """What a wrapper holds, if a box, JSON or a fence is all that stands between the markers."""
    text = text.strip()
    if "M  END" in text:
        return text
    if fence := _FENCE.fullmatch(text):
        inner = (fence[1] or fence[3] or "").strip()
        text = text if "```" in inner or "</" in inner else inner
    for claim in _wrapped(text):
        if not (text[: claim.start] + text[claim.end :]).strip("$\\[]() \n."):
            return claim.text
    return text


def _unmarked_answer(text: str) -> str | None:
    text = text.strip()
    if "M  END" in text:
        return _unpacked(text.strip("`"))
    lines = text.split("\n")
    listed = len(lines) - next(
        (n for n, line in enumerate(reversed(lines)) if not _LIST_LINE.match(line)), len(lines)
    )
    entries = split_ranked("\n".join(lines[listed:]))
    if len(entries) > 1 and all(is_about_a_molecule(entry, strictly=True) for entry in entries[:2]):
        return "\n".join(lines[listed:])
    fences = [
        ((fence[1] or fence[3] or "").strip(), fence.end()) for fence in _FENCE.finditer(text[-10_000:])
    ]
    for content, end in reversed(fences[-5:]):
        if is_about_a_molecule(split_ranked(content)[0], strictly=True):
            return closing_answer(text[-10_000:][end:], stated_only=True) or content
    return closing_answer(text)
