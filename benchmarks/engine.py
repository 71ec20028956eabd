"""The engine's accuracy through the Inspect tasks, with the answers masked from its library.

    python benchmarks/engine.py [ROW ...] [--effort 1] [--every 1] [--verify 100] [--save-answers]

Logs are kept in logs/engine, so a finished row is not run again.
All rows take about 100 minutes on two cores.
"""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from inspect_ai.log import read_eval_log
from measuring import INSPECT, Cost, measure

from nmrbench import elucidation, problems
from nmrbench.chem import Evidence, to_mol
from nmrbench.errors import InputError
from nmrbench.parallel import map_in_processes
from nmrbench.problems import Problem, nmrgym

ANSWERS = Path(elucidation.__file__).with_name("answers")
SIZES = [0, 15, 20, 25, 30, 40, 1000]


@dataclass(frozen=True)
class Row:
    problem_set: str
    task: str
    parameters: tuple[str, ...] = ()


ROWS = {
    "nmr_challenge": Row("nmr_challenge", "nmr_challenge"),
    "nmr_challenge_1h": Row("nmr_challenge", "nmr_challenge", ("spectra=1H",)),
    "nmr_challenge_1h_alone": Row("nmr_challenge", "nmr_challenge", ("spectra=1H", "formula=false")),
    "exp450": Row("exp450", "literature", ("set=exp450",)),
    "molquest": Row("molquest", "literature", ("set=molquest",)),
    "nmrarena": Row("nmrarena", "literature", ("set=nmrarena", "formula=false")),
    "scaffold_split": Row("scaffold_split", "scaffold_split"),
}


def run(row: Row, effort: float, every: int, folder: Path) -> Cost:
    timing = folder / "timing.json"
    if not timing.exists():
        command = [INSPECT, "eval", f"nmrbench/{row.task}", *(f"-T{each}" for each in row.parameters)]
        command += ["--solver", "nmrbench/engine", "-S", f"effort={effort}", "--log-dir", folder]
        if every > 1:
            command += ["--sample-id", ",".join(each.id for each in problems.load(row.problem_set)[::every])]
        print(f"Running in {folder}. `inspect view --log-dir {folder}` shows its progress.", file=sys.stderr)
        cost = measure(*command)
        if read_eval_log(max(folder.glob("*.eval")), header_only=True).status != "success":
            raise SystemExit(f"The run in {folder} failed.")
        timing.write_text(json.dumps(cost))
    return Cost(*json.loads(timing.read_text()))


def results(row: Row, folder: Path) -> pd.DataFrame:
    by_id, records = problems.load(row.problem_set).by_id, []
    for sample in read_eval_log(max(folder.glob("*.eval")), exclude_fields={"events", "attachments"}).samples:
        problem, grade = by_id[str(sample.id)], next(iter(sample.scores.values())).metadata
        candidates, evidence = grade.get("candidates") or [], sample.metadata["evidence"]
        failure = "" if grade["correct"] else "uncovered"
        if candidates and not grade["correct"]:
            failure = cause(problem.smiles, candidates[0], Evidence.model_validate(evidence))
        records.append(
            {
                "problem": problem,
                "atoms": to_mol(problem.smiles).GetNumAtoms(),
                "correct": grade["correct"],
                "top10": grade.get("rank") is not None,
                "confidence": sample.metadata.get("confidence", 0.0),
                "candidates": candidates,
                "failure": failure,
            }
        )
    return pd.DataFrame(records)


def cause(key: str, answer: str, evidence: Evidence) -> str:
    """The search failed if the key would have beaten the answer, and the score if it would not."""
    try:
        right, given = (elucidation.verify(smiles, **evidence.spectra).cost for smiles in (key, answer))
    except InputError:
        return "uncovered"
    return "search" if right < given else "scoring"


def accepted(case: tuple[Problem, str]) -> bool:
    problem, smiles = case
    return elucidation.review(smiles, problem.h, problem.c, solvent=problem.solvent).accepted


def report_verification(frame: pd.DataFrame, count: int) -> None:
    """The closest wrong isomer of a solved problem is the engine's runner-up."""
    solved = frame[frame["correct"] & (frame["candidates"].map(len) > 1)]
    unsolved = frame[frame["failure"].isin(["search", "scoring"])]
    share = min(count / len(solved), 1)
    solved, unsolved = (part.sample(frac=share, random_state=0) for part in (solved, unsolved))
    groups = {
        "runners-up of solved problems": [(each.problem, each.candidates[1]) for each in solved.itertuples()],
        "keys of solved problems": [(problem, problem.smiles) for problem in solved["problem"]],
        "keys of unsolved problems": [(problem, problem.smiles) for problem in unsolved["problem"]],
    }
    for name, cases in groups.items():
        print(f"verify accepts {sum(map_in_processes(accepted, cases))} of {len(cases)} {name}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    parser.add_argument("--effort", type=float, default=1.0)
    parser.add_argument("--every", type=int, default=1, help="run only every nth problem")
    parser.add_argument("--verify", type=int, default=0, help="check `verify` on this many solved problems")
    parser.add_argument("--save-answers", action="store_true", help="replace the shipped literature answers")
    parser.add_argument("--logs", type=Path, default=Path("logs/engine"))
    options = parser.parse_args()
    literature = []
    for name in options.rows:
        row, folder = ROWS[name], options.logs / f"{name}-{options.effort:g}-{options.every}"
        timing, frame = run(row, options.effort, options.every, folder), results(row, folder)
        sure = frame[frame["confidence"] > 0.9]["correct"]
        print(
            f"{name}: top-1 {frame['correct'].sum()}/{len(frame)} = {frame['correct'].mean():.1%}, "
            f"top-10 {frame['top10'].mean():.1%}, confident and right {sure.sum()}/{len(sure)}, "
            f"failures {frame['failure'][~frame['correct']].value_counts().to_dict()}, "
            f"{timing.cpu_seconds / len(frame):.2f} CPU s a problem, "
            f"{timing.seconds:.0f} s, {timing.largest_megabytes:.0f} MB",
            flush=True,
        )
        if name in ("exp450", "molquest"):
            literature.append(frame)
        if options.save_answers and row.task != "nmr_challenge" and (options.effort, options.every) == (1, 1):
            answers = {each.problem.id: each.candidates for each in frame.itertuples()}
            nmrgym.write_predictions(answers, ANSWERS / f"{name}.jsonl")
    if literature:
        frame = pd.concat(literature)
        print(frame.groupby(pd.cut(frame["atoms"], SIZES), observed=True)["correct"].agg(["size", "mean"]))
        if options.verify:
            report_verification(frame, options.verify)


if __name__ == "__main__":
    main()
