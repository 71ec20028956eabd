"""The settings of our solvers, checked before a run starts and read again from its log."""

import difflib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from inspect_ai._util.error import PrerequisiteError
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from rich.text import Text

from nmrbench.errors import InputError, NmrbenchError

MAX_EFFORT = 50

LibraryAccess = Literal["none", "masked", "open"]
ToolSet = Literal["light", "full"]
Effort = Annotated[float, Field(gt=0, le=MAX_EFFORT)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]

_LIGHT_TOOLS = ("check_formula", "resolve_name", "predict_shifts", "verify_structure")
_ENGINE_TOOLS = ("search_structures", "retrieve_structures", "rank_structures", "optimise_structure")
TOOL_SETS: dict[ToolSet, tuple[str, ...]] = {
    "light": _LIGHT_TOOLS,
    "full": (*_LIGHT_TOOLS, *_ENGINE_TOOLS, "edit_structure", "query_knowledge"),
}


class SetupError(PrerequisiteError, InputError):
    """A run that cannot start. Inspect prints this kind of error without a traceback."""

    def __init__(self, message: str) -> None:
        super().__init__(f"Error: {message}", markup=False)
        self.args = (message,)


@contextmanager
def without_traceback() -> Iterator[None]:
    try:
        yield
    except (NmrbenchError, OSError) as error:
        raise SetupError(str(error)) from None


@contextmanager
def models_or_error() -> Iterator[None]:
    """Around `get_model`: an unknown provider, a missing key or package is the user's to mend."""
    try:
        yield
    except PrerequisiteError as error:
        raise InputError(Text.from_markup(str(error.message)).plain.removeprefix("ERROR: ")) from None
    except ValueError as error:
        raise InputError(str(error)) from None


class Settings(BaseModel):
    """Values that a user typed. A wrong name or value is an error that says what would do."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, values: Mapping[str, object]) -> Self:
        for name in sorted(values.keys() - cls.model_fields.keys()):
            close = difflib.get_close_matches(name.lower(), cls.model_fields, n=1)
            advice = f"Did you mean {close[0]!r}? " if close else ""
            raise SetupError(f"{name!r} is not a setting. {advice}Use: {', '.join(cls.model_fields)}.")
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(part for part in fault["loc"] if isinstance(part, str))
            value = "" if fault["type"] == "missing" else f"={fault['input']!r}"[:100]
            reason = fault["msg"].removeprefix("Value error, ")
            raise SetupError(f"{place}{value}: {reason}." if place else f"{reason}.") from None


class SolverSettings(Settings):
    """Also tells what a solver with these settings is and what it may consult."""

    kind: ClassVar[Literal["agent", "algorithm"]] = "algorithm"
    uses_predictor: ClassVar[bool] = True

    @property
    def tool_names(self) -> tuple[str, ...]:
        return ()

    @property
    def library_access(self) -> LibraryAccess:
        return "masked"

    def changed(self) -> dict[str, object]:
        """What differs from the defaults. A file goes by its name alone, since its folder may be private."""
        values = self.model_dump(exclude_defaults=True)
        return {name: value.name if isinstance(value, Path) else value for name, value in values.items()}


class EngineSettings(SolverSettings):
    effort: Effort = 1.0
    seed: Seed = 0
    library: Path | None = None


class GuessSettings(SolverSettings):
    uses_predictor = False

    seed: Seed = 0

    @property
    def library_access(self) -> LibraryAccess:
        return "open"


class RetrievalSettings(SolverSettings):
    library: Path | None = None

    @property
    def library_access(self) -> LibraryAccess:
        return "open"


class ReactSettings(SolverSettings):
    kind = "agent"

    tools: ToolSet = "full"
    steps: Annotated[int, Field(ge=1, le=1000)] = 20

    @property
    def tool_names(self) -> tuple[str, ...]:
        return TOOL_SETS[self.tools]

    @property
    def library_access(self) -> LibraryAccess:
        return "masked" if self.tools == "full" else "none"


class AgentSettings(EngineSettings):
    kind = "agent"

    rounds: Annotated[int, Field(ge=1, le=20)] = 4
    repairs: Annotated[int, Field(ge=0, le=10)] = 2
    planner: bool = True
    verifier: bool = True
    retrieval: bool = True
    generation: bool = True
    optimisation: bool = True
    edits: bool = True
    proposals: bool = True
    graph: bool = True
    memory: bool = True
    organisms: Path | None = None

    @property
    def tool_names(self) -> tuple[str, ...]:
        parts = ("retrieval", "generation", "optimisation", "edits", "graph", "memory")
        return tuple(part for part in parts if getattr(self, part))

    @property
    def library_access(self) -> LibraryAccess:
        return "masked" if self.retrieval or self.graph else "none"


SOLVER_SETTINGS: dict[str, type[SolverSettings]] = {
    "nmrbench/engine": EngineSettings,
    "nmrbench/formula_guess": GuessSettings,
    "nmrbench/retrieval": RetrievalSettings,
    "nmrbench/react_agent": ReactSettings,
    "nmrbench/nmr_agent": AgentSettings,
}
