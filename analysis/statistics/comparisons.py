"""Paired comparisons of solvers, and the leaderboard whose rank ranges rest on them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import multipletests

from nmrbench.analysis.statistics.accuracies import accuracy, person_term, problem_shares
from nmrbench.analysis.statistics.contenders import Contender, pairings
from nmrbench.analysis.statistics.intervals import Codes, Floats, paired_difference
from nmrbench.analysis.store import Store
from nmrbench.errors import InputError

_ENTRY = ["problem_set", "condition", "entry"]
_COLUMNS = [
    *("problem_set", "condition", "difficulty", "a", "b", "problems", "accuracy_a", "accuracy_b"),
    *("difference", "low", "high", "p_value", "note"),
]


def compare(
    store: Store,
    solvers: Sequence[str],
    *,
    problem_set: str | None = None,
    condition: str | None = None,
    by_difficulty: bool = False,
    against_first: bool = False,
) -> pd.DataFrame:
    """The difference A - B on shared problems, for each pair of solvers on each set and condition.

    `low` and `high` bound each difference on its own. `p_adjusted` is Holm's correction over all the rows.
    """
    if len(solvers) < 2:
        raise InputError("Name at least two solvers.")
    rows = [
        row
        for a, b in (
            [(solvers[0], other) for other in solvers[1:]] if against_first else combinations(solvers, 2)
        )
        for left, right in pairings(store, a, b, problem_set, condition)
        for level in (["easy", "moderate", "hard"] if by_difficulty else ["all"])
        if (row := _difference(store, left, right, level))
    ]
    if not rows:
        raise InputError("These solvers answered no problem in common.")
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table.insert(len(_COLUMNS) - 1, "p_adjusted", multipletests(table["p_value"], method="holm")[1])
    return table


def _difference(store: Store, left: Contender, right: Contender, level: str) -> tuple[object, ...] | None:
    where: dict[str, object] = {} if level == "all" else {"difficulty": level}
    notes = ["simulated"] * ("simulated" in (left.kind, right.kind))
    if left.counted or right.counted:
        where["formula_match"] = [True, None]
        notes.append("right-formula answers only; the counts include retries")
    a, b = (problem_shares(store, ["problem_set"], {**side.where, **where}) for side in (left, right))
    shared = sorted(set(a["problem_id"]) & set(b["problem_id"]))
    if not shared:
        return None
    if len(shared) < max(len(a), len(b)):
        where["problem_id"] = shared
        a, b = (problem_shares(store, ["problem_set"], {**side.where, **where}) for side in (left, right))
    differences = a["share"].to_numpy() - b["share"].to_numpy()
    found = paired_difference(differences, pd.factorize(a["cluster"])[0], [person_term(a), person_term(b)])
    condition = left.condition if left.condition == right.condition else "mixed"
    return (
        *(left.problem_set, condition, level, left.label, right.label, len(shared)),
        *(a["share"].mean(), b["share"].mean(), found.value, found.low, found.high, found.p_value),
        "; ".join(notes),
    )


def leaderboard(store: Store) -> pd.DataFrame:
    """Every entry with its facts and scores, its 95% interval, and its rank in its set and condition.

    `rank_low` to `rank_high` is a 95% range for the true rank: it passes every rival that a paired test, with
    Holm's correction over the entry's rivals, cannot tell from it. Unranked entries come last.
    """
    board = store.query("FROM entries JOIN entry_scores USING (problem_set, condition, entry)")
    board = board.merge(
        accuracy(store, ["entry"])[[*_ENTRY, "se", "low", "high"]].astype(board.dtypes[_ENTRY].to_dict())
    )
    ranks = pd.DataFrame(index=board.index, columns=["rank", "rank_low", "rank_high"], dtype="Int64")
    for (problem_set, condition), track in board[board["unranked_because"].isna()].groupby(_ENTRY[:2]):
        where = {"problem_set": problem_set, "condition": condition, "entry": list(track["entry"])}
        ranks.loc[track.index] = _ranks(problem_shares(store, ["entry"], where), list(track["entry"]))
    order = [*_ENTRY[:2], "rank", "accuracy", "entry"]
    return board.join(ranks).sort_values(order, ascending=[True, True, True, False, True], ignore_index=True)


def _ranks(shares: pd.DataFrame, entries: list[str]) -> list[tuple[int, int, int]]:
    """Each entry's rank with its best and worst. Ranked entries have all answered the same problems."""
    groups = [shares[shares["entry"] == entry] for entry in entries]
    values, people = [group["share"].to_numpy() for group in groups], list(map(person_term, groups))
    clusters, count = pd.factorize(groups[0]["cluster"])[0], len(entries)
    lead, p_values = np.zeros((count, count)), np.ones((count, count))
    for i, j in combinations(range(count), 2):
        found = paired_difference(values[i] - values[j], clusters, [people[i], people[j]])
        lead[i, j], lead[j, i] = found.value, -found.value
        p_values[i, j] = p_values[j, i] = found.p_value
    ranks = []
    for i in range(count):
        leads = np.delete(lead[i], i)
        sure = leads[_holm_rejects(np.delete(p_values[i], i))]
        ranks.append(
            (1 + int((leads < -1e-12).sum()), 1 + int((sure < 0).sum()), count - int((sure > 0).sum()))
        )
    return ranks


def _holm_rejects(p_values: Floats) -> Codes:
    """The tests that pass at 5%. `multipletests` collects garbage in each call, which takes too long."""
    order = np.argsort(p_values)
    return order[np.logical_and.accumulate(p_values[order] * np.arange(len(order), 0, -1) < 0.05)]
