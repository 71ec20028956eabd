"""How long the report and the public site take, and whether the same store gives the same bytes.

The alternative is the usual script for the problem pages alone: spectra from matplotlib, and molecules from
RDKit with its common substructure search. It is timed on a sample and scaled up.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from matplotlib.figure import Figure
from rdkit import Chem
from rdkit.Chem import rdFMCS
from rdkit.Chem.Draw import rdMolDraw2D

from nmrbench import analysis
from nmrbench.cli._console import print_table
from nmrbench.reports.disclosure import PRIVATE
from nmrbench.reports.problem_pages import DRAWN_MISTAKES
from nmrbench.reports.results import Results
from nmrbench.reports.sheets import Sheet, gather_sheets

SAMPLE = 30


def timed(command: str, db: Path, out: Path) -> str:
    """Through the command line, so that start-up counts. The CPU time includes the workers'."""
    start = os.times()
    program = [sys.executable, "-c", "from nmrbench.cli import main; main()"]
    subprocess.run([*program, command, "--db", db, "--out", out], check=True, stdout=subprocess.DEVNULL)
    end = os.times()
    cpu = end.children_user + end.children_system - start.children_user - start.children_system
    return f"{end.elapsed - start.elapsed:.1f} s ({cpu:.1f} s CPU)"


def contents(site: Path) -> dict[Path, bytes]:
    return {path.relative_to(site): path.read_bytes() for path in site.rglob("*") if path.is_file()}


def draw_plainly(sheet: Sheet) -> None:
    for peaks in (sheet.problem.h, sheet.problem.c):
        figure = Figure(figsize=(8, 2.4))
        figure.subplots().vlines([peak.shift for peak in peaks], 0, [peak.protons or 1 for peak in peaks])
        figure.savefig(io.StringIO(), format="svg")
    key = Chem.MolFromSmiles(sheet.problem.smiles)
    rdMolDraw2D.MolToSVG(key)
    for votes in sheet.mistakes[:DRAWN_MISTAKES]:
        wrong = Chem.MolFromSmiles(votes[0].smiles)
        common = rdFMCS.FindMCS([key, wrong], ringMatchesRingOnly=True, timeout=1).queryMol
        differing = set(range(wrong.GetNumAtoms())) - set(wrong.GetSubstructMatch(common) if common else ())
        rdMolDraw2D.MolToSVG(wrong, highlightAtoms=list(differing))


def measure(name: str, sets: list[str] | None, folder: Path) -> list[object]:
    db = folder / "store.duckdb"
    analysis.add_recorded(db, sets)
    with analysis.Store.open(db) as store:
        results = Results(store, PRIVATE)
        sheets = [sheet for one in results.sets for sheet in gather_sheets(results, one)]
        attempts = results.entries["attempts"].sum()
    start = time.process_time()
    sample = sheets[:: max(1, len(sheets) // SAMPLE)]
    for sheet in sample:
        draw_plainly(sheet)
    plain = (time.process_time() - start) * len(sheets) / len(sample)
    times = [timed("report", db, folder / out) for out in ("first", "second")]
    times += [timed("publish", db, folder / "public"), f"{plain:.0f} s CPU"]
    same = contents(folder / "first") == contents(folder / "second")
    return [name, f"{attempts:,}", f"{len(sheets):,}", *times, same]


def main() -> None:
    rows = []
    for name, sets in (("NMR-Challenge", ["nmr_challenge"]), ("All recorded answers", None)):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(name, sets, Path(folder)))
    print_table(
        ["Store", "Attempts", "Problems", "report", "again", "publish", "Plain script", "Same bytes"], rows
    )


if __name__ == "__main__":
    main()
