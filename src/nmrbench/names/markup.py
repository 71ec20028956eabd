"""Plain text from an answer typed with Unicode, Markdown, HTML or LaTeX."""

import html
import re
import unicodedata

_GREEK = {
    "α": "alpha",
    "β": "beta",
    "γ": "gamma",
    "δ": "delta",
    "ε": "epsilon",
    "ω": "omega",
    "λ": "lambda",
    "ß": "beta",
    "ɑ": "alpha",
    "ϵ": "epsilon",
    "Δ": "delta",
    "Α": "alpha",
    "Β": "beta",
    "Γ": "gamma",
}
# Before NFKD, which would turn an acute accent into a space and a raised locant into a plain digit.
_PUNCTUATION = str.maketrans(
    {
        **dict.fromkeys("’‘′´ʹʼ‛ˊ", "'"),
        **dict.fromkeys("“”„«»", '"'),
        **dict.fromkeys("‐‑‒–−⁃─", "-"),
        **dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\u00ad\ufe0f®™", ""),
        "″": "''",
        "‴": "'''",
        "—": "--",
        "≡": "#",
        "±": "+/-",
        "。": ".",
        "\t": " ",
        "\r": "\n",
        "═": "=",
    }
)
_SPELLED_OUT = str.maketrans(_GREEK)
_RAISED_LOCANTS = re.compile(r"(?<=\d)[⁰¹²³⁴-⁹]+[,˒][⁰¹²³⁴-⁹]+")

_LATEX_STYLES = (
    "boxed|fbox|text[a-z]{0,6}|math[a-z]{2,3}|emph|mbox|ce|ch|chemfig|underline|operatorname|bm|boldsymbol"
)
_LATEX = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\(?:up|var|text)?(alpha|beta|gamma|delta|epsilon|omega|lambda)(?![a-z]) ?", r"\1"),
        (r"\^?\{?\\prime\\prime\}?", "''"),
        (r"\^\{\\prime\}|\^?\\prime|\^\{'\}", "'"),
        (r"\$l\^\{(\d)\}", r"lambda\1"),  # PubChem's older spelling of λ.
        (r"\\equiv ?", "#"),
        (r"\\pm ?", "+/-"),
        (rf"\\(?:{_LATEX_STYLES}) ?(?=\{{)|\\(?:it|bf|rm|em|displaystyle|left|right|[lL]arge)\b ?", ""),
        (r"\\[,;: ]|~|\\q?quad\b", " "),
        (r"\\[()!]|^\\\[|\\\]$|\$", ""),
        (r"\\([#%&_{}-])", r"\1"),
        (r"(?<=[A-Za-z)\]}])_\{?(\d+)\}?", r"\1"),
    )
]
_LATEX_SIGN = re.compile(r"\$|\\[a-z]{2}|\\[(\[]|_[\d{]")
_MARKDOWN = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"<br ?/?>|</(?:p|li)>", "\n"),
        (
            r"</?(?:i|b|u|em|strong|su[bp]|span|code|p|li|[ou]l|smiles|name|iupac\w*|(?:final_)?answer)\b[^<>]{0,80}>",
            "",
        ),
        (r"```(?:[a-z]+ *\n)?", ""),
        (r"(?<=\d)`(?=[-,])", "'"),
        (r"~~[^~]*~~", ""),
        (r"^ *(?:[-*+•>→⇒]|[-=]>|#+|\d{1,2}[.)]|\(?[ab]\)) +", ""),
        (r"\[([^\[\]]+)\]\(https?:[^ ]*\)", r"\1"),
        (r"\\(?=[*_])|`|\*\*|_", ""),
        (r"\*([^*\n,]+(?:,[^*\n\d][^*\n]*)?)\*", r"\1"),
        (r" #+$|^\*+|\*+(?=[.:]?$)", ""),
        (r"\[(?:START|END)_?[A-Z]*\]|<\|\w+\|>", ""),
        (r"(?<=\w)- *\n *(?=\w)", "-"),
        (r"\\\\", r"\\"),
    )
]
_PLAIN = re.compile(r"[A-Za-z0-9(\[][A-Za-z0-9,'()\[\]-]*(?: [A-Za-z][A-Za-z0-9,'()\[\]-]*)*")
_PAIRS = {"(": ")", "[": "]", "{": "}", "<": ">", '"': '"', "'": "'"}


def plain_text(text: str) -> str:
    """The text without markup, in ASCII where it has an ASCII spelling. Lines, primes and brackets stay."""
    if _PLAIN.fullmatch(text):
        return text
    text = html.unescape(text).translate(_PUNCTUATION)
    text = _RAISED_LOCANTS.sub(lambda raised: f"({raised[0].replace('˒', ',')})", text)
    text = unicodedata.normalize("NFKD", text).translate(_SPELLED_OUT)
    # Accents, emoji and control characters.
    text = "".join(c for c in text if c == "\n" or unicodedata.category(c) not in ("Mn", "So", "Cc")).strip()
    if _LATEX_SIGN.search(text):
        for pattern, replacement in _LATEX:
            text = pattern.sub(replacement, text)
        text = text.replace("{", "").replace("}", "")
    for pattern, replacement in _MARKDOWN:
        text = pattern.sub(replacement, text)
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


def unwrap(text: str) -> str:
    """The text without the quotes, brackets and sentence punctuation around the whole of it."""
    while True:
        text = text.lstrip(" ,;:=").rstrip(" .,;:!?=")
        if (
            len(text) < 2
            or _PAIRS.get(text[0]) != text[-1]
            or closing_index(text, 0) not in (None, len(text) - 1)
        ):
            return text
        text = text[1:-1]


def closing_index(text: str, start: int) -> int | None:
    """Where the bracket at `start` closes. None if it never does, or is a quote."""
    opening, depth = text[start], 0
    for bracket in re.compile(f"[{re.escape(opening + _PAIRS[opening])}]").finditer(text, start):
        depth += 1 if bracket[0] == opening else -1
        if depth == 0:
            return bracket.start()
    return None
