"""Accuracy for any grouping of attempts, with clustered intervals."""

from collections.abc import Mapping, Sequence

import pandas as pd

from nmrbench.analysis.statistics.intervals import PersonTerm, proportion
from nmrbench.analysis.store import Store, sql_text
from nmrbench.errors import InputError

Filter = Mapping[str, object]
"""Columns of `attempts`, each with the value that it must have, or a list of values."""

_TRACK = ("problem_set", "condition")
_PERSON_COLUMNS = ["participants", "person_variance", "person_count"]
_FIGURES = ["accuracy", "se", "low", "high", "problems", "attempts", "participants"]


def accuracy(store: Store, by: Sequence[str] = ("solver",), where: Filter | None = None) -> pd.DataFrame:
    """Accuracy in each group, with its standard error and 95% interval.

    `by` takes columns of `attempts`, and "size" for bins of five heavy atoms. Problem sets and conditions are
    never pooled. Every problem counts equally, and people's retries are left out.
    """
    keys = list(dict.fromkeys([*_TRACK, *([by] if isinstance(by, str) else by)]))
    rows = []
    for values, group in problem_shares(store, keys, where or {}).groupby(keys, dropna=False, sort=False):
        attempts = int(group["attempts"].sum())
        clusters = pd.factorize(group["cluster"])[0]
        found = proportion(group["share"].to_numpy(), clusters, attempts, person_term(group))
        counts = (len(group), attempts, int(group["participants"].iloc[0]))
        rows.append((*values, found.value, found.se, found.low, found.high, *counts))
    return pd.DataFrame(rows, columns=[*keys, *_FIGURES])


def problem_shares(store: Store, by: Sequence[str], where: Filter) -> pd.DataFrame:
    """One row for each group and problem, with what the group's participants add to its variance."""
    known = {*store.connection.table("attempts").columns, "size"}
    if unknown := [name for name in [*by, *where] if name not in known]:
        raise InputError(f"Attempts have no column {unknown[0]!r}. They have {', '.join(sorted(known))}.")
    lists = [list(value) if isinstance(value, list | tuple | set) else [value] for value in where.values()]
    test = " AND ".join(f'list_contains(?, "{name}")' for name in where) or "true"
    # Aliases keep a grouping column apart from the query's own columns of the same name.
    aliases = {f"key_{place}": name for place, name in enumerate(by)}
    parts = {
        "keys": ", ".join(f'"{name}" AS {alias}' for alias, name in aliases.items()),
        "by": ", ".join(aliases),
        "where": test,
        "same_group": " AND ".join(f"chosen.{key} IS NOT DISTINCT FROM scales.{key}" for key in aliases),
    }
    shares = store.query(sql_text("by_problem").format(**parts), lists)
    if shares["has_people"].any():
        people = store.query(sql_text("by_participant").format(**parts), lists)
        shares = shares.merge(people.astype(shares.dtypes[list(aliases)].to_dict()), "left", list(aliases))
    shares[_PERSON_COLUMNS] = shares.reindex(columns=_PERSON_COLUMNS).fillna(0)
    return shares.drop(columns=[name for name in by if name in shares]).rename(columns=aliases)


def person_term(shares: pd.DataFrame) -> PersonTerm:
    return PersonTerm(float(shares["person_variance"].iloc[0]), float(shares["person_count"].iloc[0]))
