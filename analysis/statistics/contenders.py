"""Finding the solvers that a user names."""

from dataclasses import dataclass

from nmrbench.analysis.statistics.accuracies import Filter
from nmrbench.analysis.store import Store
from nmrbench.errors import InputError


@dataclass(frozen=True)
class Contender:
    """An entry, or a solver with its settings pooled, on one set under one condition."""

    column: str
    name: str
    problem_set: str
    condition: str
    kind: str
    counted: bool
    pinned: bool
    """Whether the user named the condition, and so means to compare across conditions."""

    @property
    def where(self) -> Filter:
        return {"problem_set": self.problem_set, "condition": self.condition, self.column: self.name}

    @property
    def label(self) -> str:
        return f"{self.name}@{self.condition}" if self.pinned else self.name


def find(store: Store, text: str, problem_set: str | None, condition: str | None) -> list[Contender]:
    """Everywhere that a name occurs. It may be shortened, in any letter case, and may end in @CONDITION."""
    runs = store.query(
        "SELECT DISTINCT problem_set, condition, solver, entry, solver_kind, counted FROM runs "
        "WHERE problem_set = coalesce(?, problem_set) ORDER BY ALL",
        [problem_set],
    )
    name, _, suffix = text.rpartition("@")
    pinned = bool(name) and suffix in set(runs["condition"])
    name, condition = (name, suffix) if pinned else (text, condition)
    if condition:
        runs = runs[runs["condition"] == condition]
    wanted = name.casefold()
    for column, matches in (
        ("solver", lambda known: known == name),
        ("entry", lambda known: known == name),
        ("solver", lambda known: wanted in (known.casefold(), known.casefold().rpartition("/")[2])),
        ("solver", lambda known: wanted in known.casefold()),
        ("entry", lambda known: wanted in known.casefold()),
    ):
        names = [known for known in runs[column].unique() if matches(known)]
        if len(names) > 1:
            raise InputError(f"{text!r} could be any of: {', '.join(names)}.")
        if names:
            tracks = runs[runs[column] == names[0]][["problem_set", "condition", "solver_kind", "counted"]]
            return [
                Contender(column, names[0], *track, pinned)  # type: ignore[call-arg]
                for track in tracks.drop_duplicates().itertuples(index=False)
            ]
    solvers = ", ".join(runs["solver"].unique()) or "none with that set and condition"
    raise InputError(f"No solver is called {text!r}. The store has: {solvers}.")


def pairings(
    store: Store, a: str, b: str, problem_set: str | None, condition: str | None
) -> list[tuple[Contender, Contender]]:
    """The two solvers on each set and condition that they share."""
    lefts, rights = (find(store, name, problem_set, condition) for name in (a, b))
    same_set = [(left, right) for left in lefts for right in rights if left.problem_set == right.problem_set]
    if not same_set:
        raise InputError(f"{a} and {b} share no problem set.")
    pairs = [
        (left, right)
        for left, right in same_set
        if left.where != right.where and (left.condition == right.condition or (left.pinned and right.pinned))
    ]
    if not pairs:
        left, right = same_set[0]
        if left.where == right.where:
            raise InputError(f"{a} and {b} are the same solver.")
        raise InputError(
            f"{a} and {b} were given different information. To compare them anyway, name the conditions: "
            f"'{left.name}@{left.condition}' '{right.name}@{right.condition}'."
        )
    return pairs


def one_pairing(
    store: Store, a: str, b: str, problem_set: str | None, condition: str | None
) -> tuple[Contender, Contender]:
    first, *others = pairings(store, a, b, problem_set, condition)
    if others:
        raise InputError(f"{a} and {b} share several sets or conditions. Name the set and the condition.")
    return first
