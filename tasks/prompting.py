"""The prompt of a plain LLM: one of five styles, or the user's template."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from nmrbench.agents.wording import describe
from nmrbench.chem import Evidence
from nmrbench.errors import InputError
from nmrbench.tables import open_text

MAX_TEMPLATE_BYTES = 1_000_000

# Each style is these files in this order. The paper calls the styles P1 to P5.
STYLES = {
    "base": ("question", "answer"),
    "cot": ("question", "reasoning", "answer"),
    "logic": ("question", "reasoning", "logic", "answer"),
    "knowledge": ("knowledge", "question", "reasoning", "answer"),
    "logic_knowledge": ("knowledge", "question", "reasoning", "logic", "answer"),
}
_ALIASES = {f"p{number}": style for number, style in enumerate(STYLES, start=1)} | {"both": "logic_knowledge"}
_FIELD = re.compile(r"\{\{?\s*([A-Za-z_]{2,})\s*\}\}?")
_FIELDS = ("problem", "answer_format")


@dataclass(frozen=True)
class Prompt:
    label: str
    """Its name in logs and on leaderboards."""
    template: str
    answer_format: str

    def render(self, evidence: Evidence) -> str:
        values = {"problem": describe(evidence), "answer_format": self.answer_format}
        return _FIELD.sub(lambda field: values[field[1]], self.template)


def load_prompt(style_or_path: str, *, answer: str, ranked: bool) -> Prompt:
    answer_format = _text(f"format_{answer}{'_ranked' if ranked else ''}")
    style = _ALIASES.get(style_or_path.lower(), style_or_path.lower())
    if style in STYLES:
        return Prompt(style, "\n\n".join(map(_text, STYLES[style])), answer_format)
    path = Path(style_or_path).expanduser()
    if not path.is_file():
        raise InputError(f"prompt={style_or_path!r} is neither a file nor one of {', '.join(STYLES)}.")
    template = _read_template(path)
    return Prompt(f"{path.name}@{hashlib.sha256(template.encode()).hexdigest()[:8]}", template, answer_format)


def _read_template(path: Path) -> str:
    if path.stat().st_size > MAX_TEMPLATE_BYTES:
        raise InputError(f"The template {path} is over {MAX_TEMPLATE_BYTES:,} bytes.")
    with open_text(path) as text:
        template = text.read().strip()
    fields = _FIELD.findall(template)
    for field in fields:
        if field not in _FIELDS:
            raise InputError(f"The template {path} has {{{field}}}. Use {{problem}} and {{answer_format}}.")
    if "problem" not in fields:
        raise InputError(f"The template {path} needs {{problem}} where the spectra go.")
    return template


def _text(name: str) -> str:
    return (Path(__file__).with_name("prompts") / f"{name}.txt").read_text(encoding="utf-8").strip()
