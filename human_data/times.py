"""Dates and times as forms, spreadsheets and people write them."""

from enum import StrEnum

import pandas as pd

from nmrbench.errors import InputError

_YEAR_LAST = r"^(\d{1,2})[./-] ?(\d{1,2})[./-] ?(\d{4}|\d{2})\b,?"
_TWELVE_HOURS = r"(?i)(\d{1,2})(:\d\d(?::\d\d(?:\.\d+)?)?)\s*[ap]\.?m\.?"
_CLOCK_ONLY = r"(?i)\d+(?::\d\d){1,2}(?:\.\d+)?(?:\s*[ap]m)?"
_MONTH_NAME = r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


def read_times(texts: "pd.Series[str]", order: DateOrder | None = None) -> "pd.Series[pd.Timestamp]":
    """UTC times, or NaT for what is no date. The index gives each text's line, for messages."""
    given = texts.dropna()
    if len(given) and given.str.fullmatch(_CLOCK_ONLY).all():
        raise InputError(
            f"line {given.index[0]}: {given.iloc[0]!r} could be a time of day or the time taken. "
            "Give dates, or name the column with --column seconds=HEADER if it is the time taken."
        )
    numeric = given.str.fullmatch(r"\d{5}(?:[.,]\d+)?|\d{9,13}(?:[.,]\d+)?")
    year_last = given.str.contains(_YEAR_LAST.replace("(\\d", "(?:\\d"))
    parts = [
        _from_numbers(given[numeric]),
        _from_year_last(given[year_last], order),
        _from_year_first(given[~numeric & ~year_last]),
    ]
    return pd.concat([part.dt.tz_localize(None).dt.as_unit("us") for part in parts]).reindex(texts.index)


def _from_numbers(texts: "pd.Series[str]") -> "pd.Series[pd.Timestamp]":
    """A spreadsheet's days since 1899, or seconds or milliseconds since 1970."""
    numbers = texts.str.replace(",", ".").astype(float)
    seconds = numbers.mask(numbers < 1e5, (numbers - 25569) * 86400).mask(numbers > 1e11, numbers / 1000)
    return pd.to_datetime((seconds * 1000).round(), unit="ms", utc=True, errors="coerce")


def _from_year_last(texts: "pd.Series[str]", order: DateOrder | None) -> "pd.Series[pd.Timestamp]":
    def read(template: str) -> "pd.Series[pd.Timestamp]":
        turned = texts.str.replace(_YEAR_LAST, template, regex=True)
        return _from_year_first(turned.str.replace(r"^(\d\d-)", r"20\1", regex=True))

    if order:
        return read(r"\3-\2-\1" if order is DateOrder.DAY_FIRST else r"\3-\1-\2")
    day_first, month_first = read(r"\3-\2-\1"), read(r"\3-\1-\2")
    only_day, only_month = day_first.notna() & month_first.isna(), month_first.notna() & day_first.isna()
    if only_day.any() and only_month.any():
        first, second = only_day.idxmax(), only_month.idxmax()
        raise InputError(
            f"line {first} has the day first ({texts[first]!r}), and line {second} the month ({texts[second]!r})."
        )
    if only_month.any():
        return month_first
    # Nobody writes the month first with dots.
    doubtful = day_first.notna() & (day_first != month_first) & ~texts.str.contains(r"^\d+\.")
    if doubtful.any() and not only_day.any():
        line = doubtful.idxmax()
        raise InputError(
            f"line {line}: {texts[line]!r} could have the day or the month first. "
            "Say which with --dates day-first or --dates month-first."
        )
    return day_first


def _from_year_first(texts: "pd.Series[str]") -> "pd.Series[pd.Timestamp]":
    plain = texts.str.replace(r"(?i)\s*(?:GMT|UTC)([+-]\d)?", r"\1", regex=True).str.replace("\u202f", " ")
    plain = plain.str.replace(r"(:\d\d(?: ?[AaPp][Mm])?[+-])(\d)$", r"\10\2", regex=True)
    morning, afternoon = (plain.str.contains(rf"(?i):\d[\d.]*\s*{letter}\.?m") for letter in "ap")
    noon_hour = plain.str.contains(r"[ T]12:")
    clock = plain.str.replace(_TWELVE_HOURS, r"\1\2", regex=True)
    hours = 12 * (afternoon & ~noon_hour).astype(int) - 12 * (morning & noon_hour).astype(int)
    dated = clock.where(clock.str.contains(r"^\d{4}[./-]?\d\d?[./-]?\d"))
    times = pd.to_datetime(dated, format="ISO8601", utc=True, errors="coerce").dt.as_unit("us")
    times += pd.to_timedelta(hours, unit="h")
    named = plain[times.isna() & plain.str.contains(_MONTH_NAME) & plain.str.contains(r"\d\D+\d")]
    return times.fillna(pd.to_datetime(named, format="mixed", utc=True, errors="coerce").dt.as_unit("us"))
