"""Undoing what typesetting, PDF extraction and typing do to a peak list."""

import html
import re
import unicodedata

from nmrbench.errors import InputError

_LOOKALIKES = {
    **dict.fromkeys("‐‑‒–—―−⁃﹘─\u00ad", "-"),
    **dict.fromkeys("’‘′´`ʹ", "'"),
    **dict.fromkeys("∼〜", "~"),
    **dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff", ""),
    **dict.fromkeys("ẟ∂\uf064", "δ"),
    "Н": "H",
    "Η": "H",
    "С": "C",
    "х": "x",
    "×": "x",
    "、": ",",
    "。": ".",
    "≈": "=",
    "·": ".",
}
_LOOKALIKE = re.compile(f"[{''.join(_LOOKALIKES)}]")
# UTF-8 that some publishers' exports have read as Windows-1252.
_GARBLED = re.compile("â€[^\x00-\x7f]|âˆ’|Î´|Ã—|Â[\xa0°]")
# A raised digit after a shift is a footnote, which would otherwise become one more decimal.
_FOOTNOTE = re.compile(r"(?<=[0-9])[¹²³⁴-⁹]+(?![¹²³⁴-⁹]*[A-Z])")
_TAG = re.compile(
    r"(?<=\d)<sup>\w{1,2}</sup>|</?(?:su[bp]|i|b|em|strong|span|p|br)\b[^<>]{0,80}>|\x1b\[[0-9;]*m"
)
_LATEX_SYMBOLS = {"delta": "δ", "times": "x", "sim": "~", "circ": "°", "approx": "=", "prime": "'"}
_LATEX = re.compile(r"\\{1,2}([A-Za-z]+|[,;:! ])|\\{1,2}[{}]|[${}^]|(?<![\d ])~|~(?! ?\d)")
_EMPHASIS = re.compile(r"\*{1,2}(?=[^\W\d])|(?<=J)\*{1,2}|\*\*|(?<!\w)_|_(?!\w)")
_ENDLESS_NUMBER = re.compile(r"[\d.]{40}")
_BROKEN_DECIMAL = re.compile(r"(?<![\w.-])(\d{1,3})(?:\. | \.)(\d{1,3})(?![\w]|\.\d| ?[HC]\b)")

_OPENING, _CLOSING = "([{", ")]}"
_ANY_BRACKET = re.compile(r"[()\[\]{}]")
_INSIDE = r"[^()\[\]{}]++"
BRACKET = rf"[(\[{{](?:{_INSIDE})?[)\]}}]"
for _ in range(4):
    BRACKET = rf"[(\[{{](?:{_INSIDE}|{BRACKET})*+[)\]}}]"
# What can follow an unclosed bracket: first the things that still belong in it, then the next shift.
_LABEL_J = r"J(?:[^=()]{0,12}=|[A-Z-]{0,4}) ?"
_AFTER_OPENING = re.compile(
    rf"{BRACKET}|{_LABEL_J}[\d.]++(?:(?:, ?[\d.]++)*(?= ?Hz|, ?\d+ ?H))?"
    r"|(?:[\d.]++, ?){0,6}[\d.]++ ?M?Hz"
    r"|(?P<next>δ|(?:[,;:] ?| )-?(?:\d+\.\d++(?! ?(?:M?Hz|H))|\d[\d,-]*+ \()|[,;.:] ?\w+[- ]?NMR)"
)
_UNOPENED_HEADING = re.compile(r"(?<=NMR)(?=[^()\[\]]{1,60}\)[ :;,]*δ)")
_SHIFT_IN_BRACKET = re.compile(r"[(\[] ?(?:δ ?[HCc]?[ :=]*)?-?\d+\.\d++(?! ?(?:M?Hz|[HT%]|: ?\d|mg|g\b))")
_WRAPPED = re.compile(
    rf"(?P<owner>(?:\d(?: ?ppm)?,?|J|\b[dtq]+) ?)?(?P<bracket>{BRACKET})(?(owner)(?: ?{BRACKET})*)"
)
CONDITIONS = re.compile(r"MHz|CD[\dC]|C\dD\d|DMSO|MeOD|D2O|TMS|-d\d?\b|^.[\d., ]+Hz")


def clean(text: str) -> str:
    """Plain text with one kind of dash and space, and with every bracket closed."""
    if "&" in text or "<" in text or "\x1b" in text:
        text = html.unescape(_TAG.sub("", text))
    if not text.isascii():
        text = _GARBLED.sub(_ungarble, text)
        if not unicodedata.is_normalized("NFKC", text):
            text = unicodedata.normalize("NFKC", _FOOTNOTE.sub("", text).replace("´", "'"))
        text = _LOOKALIKE.sub(lambda match: _LOOKALIKES[match[0]], text)
    if "$" in text or "\\" in text or "^" in text:
        text = _LATEX.sub(_plain_latex, text).replace("_", "")
    if "*" in text or "_" in text:
        text = _EMPHASIS.sub("", text)
    if "\n" in text:
        text = re.sub(r"(?m)^[ \t]*(?:[-*•]|\d{1,2}[.)]) +(?=\d+\.\d|δ)", "; ", text)
    text = " ".join(text.split()).replace("--", "- -")
    if run := _ENDLESS_NUMBER.search(text):
        raise InputError(f"Cannot read the list at {run[0]!r}...: it is not a number.")
    if ". " in text or " ." in text:
        text = _BROKEN_DECIMAL.sub(r"\1.\2", text)
    if sum(map(text.count, _OPENING)) != sum(map(text.count, _CLOSING)):
        text = _close_brackets(_UNOPENED_HEADING.sub(" (", text))
    return _WRAPPED.sub(_open_list, text) if _SHIFT_IN_BRACKET.search(text) else text


def _ungarble(match: re.Match[str]) -> str:
    return match[0].encode("cp1252", "replace").decode("utf-8", "replace")


def _plain_latex(match: re.Match[str]) -> str:
    command = match[1] or ""
    if match[0].endswith(("\\{", "\\}")):
        return match[0][-1]
    return _LATEX_SYMBOLS.get(command, "" if command.isalpha() or match[0][-1] in "${}^" else " ")


def _close_brackets(text: str) -> str:
    """Close each bracket that was left open before the shift that follows it."""
    unclosed: list[int] = []
    for bracket in _ANY_BRACKET.finditer(text):
        if bracket[0] in _OPENING:
            unclosed.append(bracket.end())
        elif unclosed:
            unclosed.pop()
    # Past this many it is no slip of the pen, and the scanner reports the place.
    for start in reversed(unclosed[:20]):
        following = (match.start() for match in _AFTER_OPENING.finditer(text, start) if match["next"])
        end = next(following, len(text))
        text = f"{text[:end]}){text[end:]}"
    return text


def _open_list(match: re.Match[str]) -> str:
    """Take the brackets off shifts that describe no other shift, as in "methyls [δH 1.21 (s), 0.90 (s)]"."""
    bracket = match["bracket"]
    if match["owner"] or not _SHIFT_IN_BRACKET.match(bracket) or CONDITIONS.search(bracket):
        return match[0]
    return f"; {bracket[1:-1]};"
