"""A spectrum in one cell of a table: journal text, or a list of shifts, signals or objects."""

import ast
from collections import Counter
from functools import lru_cache
from typing import Annotated

from pydantic import AliasChoices, BaseModel, Field, TypeAdapter, ValidationError, field_validator
from pydantic_core import from_json

from nmrbench.chem import Nucleus, Peak, parse_peaks
from nmrbench.chem.peak_text import MAX_TEXT_LENGTH, SHIFT_LIMITS, read_multiplicity
from nmrbench.chem.peak_text.descriptions import whole_if_possible
from nmrbench.errors import InputError

_Amount = Annotated[float, Field(ge=0, le=20_000)]


class _Signal(BaseModel, allow_inf_nan=False):
    """A `Peak`, under its own field names or those of MNova and common data sets."""

    shift: float | None = Field(None, validation_alias=AliasChoices("shift", "delta", "ppm", "centroid"))
    span: tuple[float, float] | None = Field(None, validation_alias=AliasChoices("span", "range"))
    protons: _Amount | None = Field(
        None, validation_alias=AliasChoices("protons", "hydrogens", "nH", "n_h", "H", "integration")
    )
    multiplicity: str | None = Field(
        None, validation_alias=AliasChoices("multiplicity", "mult", "class", "category", "splitting")
    )
    couplings: tuple[_Amount, ...] = Field(
        (), validation_alias=AliasChoices("couplings", "J", "j", "j_values")
    )
    broad: bool | None = None
    integral: _Amount | None = None
    carbons: Annotated[int, Field(ge=1, le=1000)] | None = None

    @field_validator("couplings", mode="before")
    @classmethod
    def _as_list(cls, value: object) -> object:
        if isinstance(value, str):
            return value.replace(",", " ").replace("_", " ").removesuffix("Hz").split()
        return [value] if isinstance(value, int | float) else value or ()


_ITEMS = TypeAdapter(list[_Signal])


def read_peak_cell(cell: str, nucleus: Nucleus) -> tuple[Peak, ...]:
    items = _as_list(cell) if cell.startswith("[") and len(cell) <= 4 * MAX_TEXT_LENGTH else None
    if items is None:
        return parse_peaks(cell, nucleus)
    kinds = set(map(type, items))
    if kinds <= {int, float}:
        shifts = [_checked(item, nucleus) for item in items]
        if nucleus == "1H" and len(set(shifts)) < len(shifts):
            # A repeated shift means that the list has one entry for each proton.
            return tuple(Peak(shift, protons) for shift, protons in Counter(shifts).items())
        return tuple(map(_bare_peak, shifts))
    if kinds <= {int, float, str}:
        return parse_peaks("; ".join(map(str, items)), nucleus)
    if not kinds <= {int, float, dict}:
        raise InputError(f"a {nucleus} list must hold numbers, texts or objects with a shift.")
    try:
        signals = _ITEMS.validate_python(
            [item if isinstance(item, dict) else {"shift": item} for item in items]
        )
    except ValidationError as error:
        fault = error.errors()[0]
        place, name = fault["loc"][:2]
        raise InputError(f"{name} of {nucleus} peak {int(place) + 1}: {fault['msg']}.") from None
    return tuple(_to_peak(signal, nucleus) for signal in signals)


def _as_list(cell: str) -> list[object] | None:
    """JSON, or the Python literal that pandas leaves in a CSV file."""
    try:
        items = from_json(cell)
    except ValueError:
        if "'" not in cell:
            return None
        try:
            items = ast.literal_eval(cell)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return None
    return items if isinstance(items, list) else None


@lru_cache(2**16)
def _bare_peak(shift: float) -> Peak:
    return Peak(shift)


def _checked(shift: object, nucleus: Nucleus) -> float:
    low, high = SHIFT_LIMITS[nucleus]
    if not isinstance(shift, int | float) or not low <= shift <= high:
        raise InputError(f"a {nucleus} peak needs a shift between {low} and {high} ppm, not {shift}.")
    # Single-precision files hold 7.26 as 7.260000228881836.
    return round(float(shift), 4)


def _to_peak(signal: _Signal, nucleus: Nucleus) -> Peak:
    span = None
    if signal.span:
        span = (_checked(min(signal.span), nucleus), _checked(max(signal.span), nucleus))
    shift = _checked(sum(span) / 2 if span and signal.shift is None else signal.shift, nucleus)
    pattern = read_multiplicity(signal.multiplicity.strip()) if signal.multiplicity else (None, False, 1)
    if pattern is None:
        raise InputError(
            f"the {nucleus} peak at {shift:g} has an unknown multiplicity, {signal.multiplicity!r}."
        )
    protons = signal.integral if signal.protons is None else signal.protons
    return Peak(
        shift=shift,
        protons=None if nucleus == "13C" or protons is None else whole_if_possible(protons),
        multiplicity=pattern[0],
        couplings=signal.couplings,
        span=span,
        broad=pattern[1] or bool(signal.broad),
        integral=signal.integral,
        carbons=signal.carbons,
    )


def peak_items(peaks: tuple[Peak, ...], nucleus: Nucleus) -> list[float | dict[str, object]]:
    """The shortest list that `read_peak_cell` reads back exactly."""
    return [_item(peak, nucleus) for peak in peaks]


def _item(peak: Peak, nucleus: Nucleus) -> float | dict[str, object]:
    details = (
        ("protons", peak.protons),
        ("multiplicity", peak.multiplicity),
        ("couplings", peak.couplings or None),
        ("span", peak.span),
        ("broad", peak.broad or None),
        ("integral", peak.integral),
        ("carbons", peak.carbons),
    )
    stated = {name: value for name, value in details if value is not None}
    return {"shift": peak.shift, **stated} if stated or nucleus == "1H" else peak.shift
