"""Made-up problems and answers for filling a store."""

import csv
import json

from nmrbench import problems
from nmrbench.analysis import AddOptions, CohortOptions, Store, add, add_humans
from nmrbench.chem import Peak

# Each key, with two wrong isomers.
STRUCTURES = {
    "p1": ("CCC(=O)CC", "CCCC(C)=O", "CCCCC=O"),
    "p2": ("Cc1ccccc1Cl", "Cc1ccc(Cl)cc1", "Cc1cccc(Cl)c1"),
    "p3": ("CCCCCO", "CC(C)CCO", "CCOCCC"),
    "p4": ("CCCOC(=O)CC", "CCCC(=O)OCC", "CCCCCC(=O)O"),
}
WRONG_FORMULA = "CCCl"


def key(id):
    return STRUCTURES[id][0]


def isomer(id, which=1):
    return STRUCTURES[id][which]


def many_problems(count, *, series=1):
    """Alcohols with one peak each, easy and hard in turn, in clusters of `series`."""
    made = (
        problems.Problem(
            f"q{n}",
            "C" * (n % 9 + 3) + "O",
            f"C{n % 9 + 3}H{2 * (n % 9) + 8}O",
            problems.Difficulty("hard" if n % 2 else "easy"),
            (Peak(3.6),),
            cluster=str(n // series),
        )
        for n in range(count)
    )
    return problems.ProblemSet("many", tuple(made), private=True)


def write_rows(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


class Bench:
    """A folder with four problems and a store."""

    def __init__(self, folder):
        self.folder, self.db = folder, folder / "store.duckdb"
        rows = [(id, key(id), "1.2 (m, 3H)", "easy" if id < "p3" else "hard") for id in STRUCTURES]
        self.problems = str(write_rows(folder / "four.csv", "id,smiles,1H,difficulty", rows))

    def humans(self, rows, header="participant,problem,structure", *, cohort="class", file=None, **options):
        path = write_rows(self.folder / (file or f"{cohort}.csv"), header, rows)
        return add_humans(self.db, path, cohort, CohortOptions(self.problems, **options))

    def predictions(self, solver, rows, file=None, **options):
        """`rows` are pairs of an id and its ranked candidates."""
        path = self.folder / (file or f"{solver}.jsonl")
        path.write_text(
            "".join(json.dumps({"id": id, "candidates": list(ranked)}) + "\n" for id, *ranked in rows)
        )
        return add(self.db, [path], AddOptions(self.problems, solver, **options))

    def open(self):
        return Store.open(self.db)

    def rows(self, sql):
        with self.open() as store:
            return store.execute(sql).fetchall()
