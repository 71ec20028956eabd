"""Dates and times as forms, spreadsheets and people write them."""

from enum import StrEnum
from typing import TypeAlias

import pandas as pd

from nmrbench.errors import InputError

Texts: TypeAlias = "pd.Series[str]"
Times: TypeAlias = "pd.Series[pd.Timestamp]"

_ISO = r"\d{4}[./-]\d\d?[./-]\d\d?(?:[ T][\d:.]+ ?(?:Z|[+-][\d:]{2,5})?)?|\d{8}(?:T\d{4,6}Z?)?"
_NUMBER = r"\d{5}(?:[.,]\d+)?|\d{9,13}(?:[.,]\d+)?"
_YEAR_LAST = r"^(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d)\b,?"
_CLOCK_ONLY = r"(?i)\d+(?::\d\d){1,2}(?:\.\d+)?(?:\s*[ap]m)?"
_MONTH_NAME = r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# The names that Google Forms and others write in place of an offset.
_ZONES = {
    "EDT": "-04",
    "EST|CDT": "-05",
    "CST|MDT": "-06",
    "MST|PDT": "-07",
    "PST": "-08",
    "CET|BST": "+01",
    "CEST|EET": "+02",
    "EEST": "+03",
}


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


def read_times(texts: Texts, order: DateOrder | None = None) -> Times:
    """Times in UTC, or NaT for what is no date. The index gives each text's line, for messages."""
    rest = texts.dropna()
    if len(rest) and rest.str.fullmatch(_CLOCK_ONLY).all():
        raise InputError(
            f"line {rest.index[0]}: {rest.iloc[0]!r} could be a time of day or the time taken. "
            "Give dates, or name the column with --column seconds=HEADER if it is the time taken."
        )
    parts = []
    for pattern, read in (
        (_ISO, _from_iso),
        (_NUMBER, _from_numbers),
        (f"{_YEAR_LAST}.*", lambda chosen: _from_year_first(_turned(chosen, order))),
        (r"\d{4}[./-]\d.*", _from_year_first),
    ):
        fits = rest.str.fullmatch(pattern)
        parts.append(read(rest[fits]))
        rest = rest[~fits]
    # Without a month's name and two numbers, the general parser would fill in today's date.
    named = rest[rest.str.contains(_MONTH_NAME) & rest.str.contains(r"\d\D+\d") & (rest.str.len() < 80)]
    parts.append(pd.to_datetime(_plain_zones(named), format="mixed", utc=True, errors="coerce"))
    return pd.concat([part.dt.tz_localize(None).dt.as_unit("us") for part in parts]).reindex(texts.index)


def _from_iso(texts: Texts) -> Times:
    return pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce", cache=False)


def _from_numbers(texts: Texts) -> Times:
    """A spreadsheet's days since 1899, or seconds or milliseconds since 1970."""
    numbers = texts.str.replace(",", ".").astype(float)
    seconds = numbers.mask(numbers < 1e5, (numbers - 25569) * 86400).mask(numbers > 1e11, numbers / 1000)
    return pd.to_datetime((seconds * 1000).round(), unit="ms", utc=True, errors="coerce")


def _turned(texts: Texts, order: DateOrder | None) -> Texts:
    template = r"\3-\2-\1" if (order or _date_order(texts)) == DateOrder.DAY_FIRST else r"\3-\1-\2"
    return texts.str.replace(_YEAR_LAST, template, regex=True).str.replace(r"^(\d\d-)", r"20\1", regex=True)


def _date_order(texts: Texts) -> DateOrder:
    numbers = texts.str.slice(0, 6).drop_duplicates().str.extract(r"(\d+)(\D)\D?(\d+)")
    first, second = numbers[0].astype(int), numbers[2].astype(int)
    days = numbers.index[first.between(13, 31) & (second <= 12)]
    months = numbers.index[second.between(13, 31) & (first <= 12)]
    if len(days) and len(months):
        raise InputError(
            f"line {days[0]} has the day first ({texts[days[0]]!r}), "
            f"and line {months[0]} the month ({texts[months[0]]!r})."
        )
    # Nobody writes the month first with dots.
    doubtful = numbers.index[(first != second) & (first <= 12) & (second <= 12) & (numbers[1] != ".")]
    if len(doubtful) and not len(days) and not len(months):
        raise InputError(
            f"line {doubtful[0]}: {texts[doubtful[0]]!r} could have the day or the month first. "
            "Say which with --dates day-first or --dates month-first."
        )
    return DateOrder.MONTH_FIRST if len(months) else DateOrder.DAY_FIRST


def _from_year_first(texts: Texts) -> Times:
    """ISO, but for a twelve-hour clock or a zone such as GMT+2."""
    plain = _plain_zones(texts)
    morning, afternoon = (plain.str.contains(rf"(?i)\d ?{letter}\.?m") for letter in "ap")
    twelve = plain.str.contains("[ T]12:")
    hours = 12 * (afternoon & ~twelve).astype(int) - 12 * (morning & twelve).astype(int)
    clock = plain.str.replace(r"(?i) ?[ap]\.?m\.?", "", regex=True)
    return _from_iso(clock) + pd.to_timedelta(hours, unit="h")


def _plain_zones(texts: Texts) -> Texts:
    plain = texts.str.replace("\u202f", " ").str.replace(r"(?i) ?(?:GMT|UTC)", "", regex=True)
    if plain.str.endswith("T").any():
        for names, offset in _ZONES.items():
            plain = plain.str.replace(f" (?:{names})$", offset, regex=True)
    return plain.str.replace(r"(:\d\d(?: ?[AaPp][Mm])?[+-])(\d)$", r"\10\2", regex=True)
