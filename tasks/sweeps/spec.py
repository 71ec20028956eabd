"""A sweep's TOML file."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field

from nmrbench.agents.settings import Settings
from nmrbench.errors import InputError
from nmrbench.tables import open_text

SWEEP_FORMAT = 1
EXAMPLES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}

_MAX_BYTES = 1_000_000

Item = TypeVar("Item")
ReasoningEffort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Positive = Annotated[int, Field(ge=1)]
Price = Annotated[float, Field(ge=0)]


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _as_table(value: object) -> object:
    return {"name": value} if isinstance(value, str) else value


OneOrMore = Annotated[list[Item], BeforeValidator(_as_list)]
Named = Annotated[Item, BeforeValidator(_as_table)]


class Choice(Settings):
    """A task or a solver. Its other keys are its parameters, and a list of values is an axis of the grid."""

    model_config = ConfigDict(extra="allow")

    name: str


class ModelChoice(Settings):
    name: str
    base_url: str | None = None
    args: dict[str, Any] = Field(default_factory=dict)
    """For the provider, as with Inspect's `-M`."""
    takes_temperature: bool | None = None
    takes_effort: bool | None = None
    """Both overrule what Inspect's table of models implies."""
    input_price: Price | None = None
    output_price: Price | None = None
    """In dollars for a million tokens."""
    output_tokens: Positive | None = None
    """The length of a reply that the estimate assumes."""

    @property
    def priced(self) -> bool:
        return self.input_price is not None and self.output_price is not None


class Cluster(Settings):
    executor: Literal["slurm", "local"] = "slurm"
    shards: Annotated[int, Field(ge=1, le=1000)] = 4
    minutes: Positive = 240
    cpus: Positive = 2
    memory_gb: Positive = 4
    gpus: Annotated[int, Field(ge=0)] = 0
    partition: str | None = None
    account: str | None = None
    sbatch: dict[str, str | int] = Field(default_factory=dict)
    """Any other options of sbatch."""


class Sweep(Settings):
    format: int = SWEEP_FORMAT
    tasks: Annotated[OneOrMore[Named[Choice]], Field(min_length=1)]
    models: OneOrMore[Named[ModelChoice]] = Field(default_factory=list)
    solvers: OneOrMore[Named[Choice]] = Field(default_factory=list)
    prompts: OneOrMore[str] = Field(default_factory=list)
    temperatures: OneOrMore[Annotated[float, Field(ge=0, le=2)]] = Field(default_factory=list)
    efforts: OneOrMore[ReasoningEffort] = Field(default_factory=list)
    epochs: Annotated[int, Field(ge=1, le=1000)] = 1
    limit: Positive | None = None
    """The first problems of each task."""
    max_tokens: Positive | None = None
    max_connections: Positive | None = None
    max_retries: Annotated[int, Field(ge=0)] | None = None
    sample_token_limit: Positive | None = None
    token_limit: Positive | None = None
    cost_limit: Annotated[float, Field(gt=0)] | None = None
    """Both limits are for the whole sweep, earlier runs of it included."""
    slurm: Cluster = Cluster()


def find_sweep(file: Path) -> Path:
    """The user's file, or the shipped example of that name."""
    if file.expanduser().is_file():
        return file.expanduser().resolve()
    if str(file) in EXAMPLES:
        return EXAMPLES[str(file)]
    raise InputError(f"{file} is neither a file nor one of the examples, {' and '.join(EXAMPLES)}.")


def read_sweep(path: Path) -> Sweep:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is over {_MAX_BYTES:,} bytes.")
    try:
        with open_text(path) as text:
            table = tomllib.loads(text.read())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    if isinstance(table.get("format"), int) and table["format"] > SWEEP_FORMAT:
        raise InputError(f"{path} has format {table['format']}, which needs a newer nmrbench.")
    try:
        sweep = Sweep.checked(table)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    names = [model.name for model in sweep.models]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"{path} lists {repeated[0]} twice, and results are told apart by a model's name.")
    if sweep.cost_limit and (unpriced := [model.name for model in sweep.models if not model.priced]):
        raise InputError(f"cost_limit needs an input_price and an output_price for {', '.join(unpriced)}.")
    return sweep
