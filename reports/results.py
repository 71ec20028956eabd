"""The store as one site may see it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypedDict

import pandas as pd

from nmrbench import analysis
from nmrbench.reports.disclosure import Disclosure
from nmrbench.reports.wording import DIFFICULTIES, PEOPLE, set_order, set_title


class Track(TypedDict):
    """Results that can be compared, as arguments of a query."""

    problem_set: str
    condition: str


@dataclass(frozen=True)
class SetResults:
    """One problem set's part of the results."""

    name: str
    problem_count: int
    data_version: str
    simulated: bool
    shows_problems: bool
    shows_structures: bool
    entries: pd.DataFrame
    """Its rows of the leaderboard."""

    @property
    def title(self) -> str:
        return set_title(self.name)

    @cached_property
    def conditions(self) -> list[str]:
        """Those with the most solvers first, and then those that give the most."""
        solvers = self.entries.groupby("condition")["solver"].nunique()
        return sorted(solvers.index, key=lambda condition: (-solvers[condition], -len(condition), condition))


class Results:
    def __init__(self, store: analysis.Store, disclosure: Disclosure) -> None:
        self.store = store
        self.disclosure = disclosure
        self.problems = cache(store.problems)

    def query(self, name: str, **parameters: object) -> pd.DataFrame:
        """The result of a file in `sql/`."""
        statement = (Path(__file__).with_name("sql") / f"{name}.sql").read_text(encoding="utf-8")
        return self.store.query(statement, parameters)

    def view(self, name: str, **equal: object) -> pd.DataFrame:
        """The rows of one of the store's views whose columns have these values, in a fixed order."""
        tests = " AND ".join(["true", *(f"{column} = ${column}" for column in equal)])
        return self.store.query(f"SELECT * FROM {name} WHERE {tests} ORDER BY ALL", equal)

    def accuracy(self, by: Sequence[str], where: Mapping[str, Any] | None = None) -> pd.DataFrame:
        """Each solver's accuracy with its interval, split by the columns `by`."""
        rows = analysis.accuracy(self.store, by=["solver", "solver_kind", *by], where=where)
        people = rows["participants"].where(rows["participants"] > 0, rows["attempts"] / rows["problems"])
        return self.disclosure.large_enough(rows.assign(people=people), "people").drop(columns="people")

    @cached_property
    def entries(self) -> pd.DataFrame:
        """The leaderboard: ranked entries by accuracy, then the others."""
        rows = analysis.leaderboard(self.store)
        for difficulty in DIFFICULTIES if self.disclosure.public else ():
            shown = self._by_difficulty[self._by_difficulty["difficulty"] == difficulty]
            rows[difficulty] = rows[difficulty].where(_solvers(rows).isin(_solvers(shown)))
        # The others' sources are paths on the user's machine.
        if self.disclosure.public:
            rows["source"] = rows["source"].where(rows["origin"] == "recorded")
        rows = rows.assign(ranked=rows["rank_low"].notna())
        return rows.sort_values(
            ["ranked", "accuracy", "entry"], ascending=[False, False, True], kind="stable"
        )

    @cached_property
    def sets(self) -> list[SetResults]:
        known = {str(row["problem_set"]): row for row in self.view("problem_sets").to_dict("records")}
        return [
            SetResults(
                name,
                known[name]["problem_count"],
                known[name]["data_version"],
                known[name]["simulated"],
                self.disclosure.shows_problems(name, private=known[name]["private"]),
                self.disclosure.shows_structures(name, private=known[name]["private"]),
                self.entries[self.entries["problem_set"] == name],
            )
            for name in sorted(self.entries["problem_set"].unique(), key=set_order)
        ]

    @property
    def by_difficulty(self) -> pd.DataFrame:
        return self.labelled(self._by_difficulty)

    @cached_property
    def _by_difficulty(self) -> pd.DataFrame:
        return self.accuracy(["difficulty"])

    @cached_property
    def problem_scores(self) -> pd.DataFrame:
        return self.labelled(self.disclosure.large_enough(self.view("solver_problem_scores"), "attempts"))

    @cached_property
    def error_kinds(self) -> pd.DataFrame:
        return self.labelled(self.view("error_kinds"))

    def labelled(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows with their solver's `label`, `simulated` and `place`, best solver first."""
        rows = rows.merge(self._labels, on=["problem_set", "condition", "solver"])
        return rows.sort_values("place", kind="stable", ignore_index=True)

    @cached_property
    def _labels(self) -> pd.DataFrame:
        """A solver's name with whatever a reader must know before comparing it."""
        facts = self.entries.groupby(["problem_set", "condition", "solver"], sort=False, as_index=False).agg(
            kind=("solver_kind", "first"),
            simulated=("simulated", "any"),
            circular=("circular", "any"),
            complete=("complete", "any"),
        )
        labels = [
            f"{row['solver']} ({', '.join(cautions)})" if (cautions := [*_cautions(row)]) else row["solver"]
            for row in facts.to_dict("records")
        ]
        facts = facts.assign(label=labels, place=range(len(facts)))
        return facts.drop(columns=["kind", "circular", "complete"])


def split(rows: pd.DataFrame, *columns: str) -> dict[Any, pd.DataFrame]:
    """The rows for each value of the columns, in the order that the values first appear."""
    return dict(list(rows.groupby(list(columns) if len(columns) > 1 else columns[0], sort=False)))


def in_difficulty_order(rows: pd.DataFrame) -> pd.DataFrame:
    order = {name: place for place, name in enumerate(("all", *DIFFICULTIES))}
    return rows.sort_values("difficulty", key=lambda names: names.map(order), kind="stable")


def _solvers(rows: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[["problem_set", "condition", "solver"]])


def _cautions(solver: Mapping[Any, Any]) -> Iterator[str]:
    if solver["circular"]:
        yield "circular"
    elif solver["simulated"]:
        yield "simulated"
    elif solver["kind"] in PEOPLE:
        yield "people"
    elif not solver["complete"]:
        yield "incomplete"
