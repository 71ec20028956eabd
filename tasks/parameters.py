"""The `-T` parameters of the tasks."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator

from nmrbench.agents.settings import Settings
from nmrbench.problems import Difficulty
from nmrbench.tasks.conditions import Condition, Spectra

_SPECTRA = {"both": "1H+13C", "1h+13c": "1H+13C", "13c+1h": "1H+13C", "1h": "1H", "13c": "13C"}


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _spectra(value: object) -> object:
    # Inspect turns "1H,13C" into a list.
    text = "+".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return _SPECTRA.get(text.lower().replace(" ", ""), value)


def _levels(value: object) -> object:
    if _lower(value) in (None, "all"):
        return tuple(Difficulty)
    return [_lower(level) for level in (value if isinstance(value, list | tuple) else [value])]


def _required_file(value: object) -> object:
    if value is None:
        raise ValueError("name your problems with -T file=PATH")
    return value


class Parameters(Settings):
    """Those that every task takes."""

    difficulty: Annotated[tuple[Difficulty, ...], BeforeValidator(_levels)]
    spectra: Annotated[Spectra, BeforeValidator(_spectra)]
    formula: bool
    prompt: str
    answer: Annotated[Literal["name", "smiles"], BeforeValidator(_lower)]
    ranked: bool

    @classmethod
    def of(cls, arguments: dict[str, Any]) -> Self:
        """Check a task function's arguments. It collects unknown names, since Inspect would only warn."""
        named = {name: value for name, value in arguments.items() if name != "mistyped"}
        return cls.checked(named | arguments["mistyped"])

    @property
    def condition(self) -> Condition:
        return Condition(spectra=self.spectra, formula=self.formula)


class HintedParameters(Parameters):
    """For sets whose problems may come with their starting materials."""

    reactants: bool

    @property
    def condition(self) -> Condition:
        return super().condition.model_copy(update={"hints": ("reactants",) if self.reactants else ()})


class LiteratureParameters(HintedParameters):
    set: Annotated[Literal["exp450", "molquest", "nmrarena"], BeforeValidator(_lower)]


class CustomParameters(HintedParameters):
    file: Annotated[Path, BeforeValidator(_required_file)]
