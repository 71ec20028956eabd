"""Matching the headers in a file to the fields that a reader wants."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from nmrbench.errors import InputError

_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


class Fields:
    """The wanted fields, each with the headers that it may have, best first."""

    def __init__(
        self, columns: Mapping[str, Sequence[str]], required: Sequence[str], mapping: Mapping[str, str]
    ) -> None:
        if unknown := sorted(set(mapping) - set(columns)):
            raise InputError(f"There is no field {unknown[0]!r} to map. The fields are {', '.join(columns)}.")
        self.required = list(dict.fromkeys([*required, *mapping]))
        self._spellings = {
            name: [mapping[name]] if name in mapping else [*([name] * (name not in aliases)), *aliases]
            for name, aliases in columns.items()
        }
        # A mapped field chooses first, so that no other field takes its column.
        self._keys = {
            name: [_key(spelling) for spelling in self._spellings[name]] for name in [*mapping, *columns]
        }

    def find(self, headers: Sequence[str]) -> dict[str, list[int]]:
        """The positions of each field's best-named columns."""
        found: dict[str, list[int]] = {}
        free = dict(enumerate(header[:200] for header in headers))
        for normalise in (_key, _key_without_remarks):
            positions: dict[str, list[int]] = {}
            for position, header in free.items():
                positions.setdefault(normalise(header), []).append(position)
            positions.pop("", None)
            for name, keys in self._keys.items():
                if name not in found and (key := next((key for key in keys if key in positions), None)):
                    found[name] = positions.pop(key)
                    for position in found[name]:
                        del free[position]
        return found

    def locate(self, headers: Sequence[str]) -> dict[str, int]:
        """The position of each field that is there, where no field has two columns."""
        found = self.find(headers)
        for name, positions in found.items():
            if len(positions) > 1:
                first, second = (headers[position].strip() for position in positions[:2])
                raise InputError(f"the columns {first!r} and {second!r} both give {name}. Rename one.")
        return {name: found[name][0] for name in self._spellings if name in found}

    def check(self, found: Mapping[str, object], headers: Sequence[str]) -> None:
        """Refuse a table that lacks a required field or has no wanted field at all."""
        missing = [name for name in self.required if name not in found]
        if found and not missing:
            return
        present = ", ".join(repr(header.strip()[:40]) for header in headers[:30] if header.strip())
        if not present:
            raise InputError("it is empty.")
        wanted = self._spellings[missing[0]][:6] if missing else list(self._spellings)
        raise InputError(f"no column is named {' or '.join(map(repr, wanted))}. Its columns are {present}.")


def _key(header: str) -> str:
    """Letter case, spaces and punctuation make no difference, and "¹H" is "1H"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", header).casefold()))


def _key_without_remarks(header: str) -> str:
    return _key(_REMARK.sub("", header))
