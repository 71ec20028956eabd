"""The resolver with its options: a reviewer's overrides first, the offline rules next, and the web last."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from nmrbench.errors import InputError
from nmrbench.files import cache_dir
from nmrbench.names import opsin
from nmrbench.names.resolution import Expect, Resolution, Status

if TYPE_CHECKING:
    from nmrbench.names.overrides import Overrides
    from nmrbench.names.web import WebLookup

_READ_AHEAD = 200


class Resolver:
    """Reads answers. It never sees a key, and is safe to share between threads. RDKit loads on first use.

    Args:
        overrides: A table of a reviewer's rulings.
        web: Whether to ask PubChem and CIR about names that are unknown offline.
        web_cache: The file of their answers. Without `web`, it is replayed and nothing is asked.
    """

    def __init__(
        self, overrides: str | Path | None = None, web: bool = False, web_cache: str | Path | None = None
    ) -> None:
        self._overrides: Overrides | None = None
        self._web: WebLookup | None = None
        if overrides is not None:
            from nmrbench.names import overrides as rulings

            self._overrides = rulings.Overrides.read(Path(overrides))
        if web or web_cache is not None:
            from nmrbench.names import web as services

            self._web = services.WebLookup(Path(web_cache or cache_dir() / "web-names.jsonl"), online=web)

    @property
    def overrides_digest(self) -> str | None:
        """What results record of the overrides that they were graded under."""
        return self._overrides.digest if self._overrides else None

    @property
    def uses_web(self) -> bool:
        return self._web is not None

    def resolve(self, text: str, expect: Expect = "name") -> Resolution:
        """Names and SMILES are both read. `expect` settles texts such as "CO" that can be either."""
        from nmrbench.names import reading

        check_expect(expect)
        text = text.encode(errors="replace").decode()  # JSON can carry half a surrogate pair.
        if self._overrides and (ruling := self._overrides.get(text)):
            return ruling
        offline = reading.read_offline(text, expect)
        if self._web is None or offline.status is not Status.UNRESOLVED:
            return offline
        return reading.read_answer(text, expect, partial(_read_with_web, self._web, expect))

    def resolve_many(self, texts: Sequence[str], expect: Expect = "name") -> Iterator[Resolution]:
        """The same results in order, faster: OPSIN reads ahead on another core."""
        from nmrbench.names import reading

        for place, text in enumerate(texts):
            if place % _READ_AHEAD == 0:
                coming = texts[place + _READ_AHEAD * bool(place) : place + 2 * _READ_AHEAD]
                opsin.prefetch(filter(None, map(reading.first_query, coming)))
            yield self.resolve(text, expect)


def check_expect(expect: str) -> None:
    if expect not in get_args(Expect):
        raise InputError(f'expect must be "name" or "smiles", not {expect!r}.')


def _read_with_web(web: "WebLookup", expect: Expect, text: str) -> Resolution:
    from nmrbench.names import reading

    offline = reading.read_one(text, expect)
    # A route means that the text was understood and found wanting, which no database can mend.
    if offline.status is not Status.UNRESOLVED or offline.route is not None:
        return offline
    return web.resolve(text) or offline


OFFLINE = Resolver()
resolve_name = OFFLINE.resolve
