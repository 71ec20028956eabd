"""What a task adds to Inspect's own time, with an instant model: `python benchmarks/task_overhead.py`.

Both sides pose the same prompts and get the same replies, half of them right. Each run is a fresh process,
so ours also pays for its imports and for reading the problems. Name a case to run it alone.
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from measuring import measure

CASES = ("nmr_challenge", "literature")
REPEATS = 2


def evaluate(side: str, folder: Path) -> None:
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import match

    rows = json.loads((folder / "replies.json").read_text())
    replies = {prompt: reply for prompt, _, reply in rows}

    def instant(messages, *_):
        output = ModelOutput.from_content("instant", replies[messages[-1].text])
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    options = {"model": get_model("mockllm/instant", custom_outputs=instant), "log_dir": str(folder / "logs")}
    options["epochs"] = round(1000 / len(rows))
    if side == "bare":
        task = Task([Sample(prompt, target=key) for prompt, key, _ in rows], scorer=match())
    elif (folder / "problems.jsonl").exists():
        task, options["task_args"] = "nmrbench/custom", {"file": str(folder / "problems.jsonl")}
    else:
        task, options["task_args"] = "nmrbench/nmr_challenge", {"answer": "smiles"}
    (log,) = eval(task, display="none", **options)
    assert log.results.completed_samples == len(rows) * options["epochs"], log.error


def prepare(case: str, folder: Path) -> None:
    """NMR-Challenge for nine epochs, or a file of 1,000 distinct literature problems."""
    from nmrbench import problems
    from nmrbench.tasks.custom import custom
    from nmrbench.tasks.nmr_challenge import nmr_challenge

    if case == "literature":
        every = [
            each for name in ("exp450", "molquest", "nmrarena") for each in problems.load(name) if each.h
        ]
        posed = [replace(problem, id=str(number)) for number, problem in enumerate(every[:1000])]
        problems.write(posed, folder / "problems.jsonl")
    task = custom(str(folder / "problems.jsonl")) if case == "literature" else nmr_challenge(answer="smiles")
    samples = list(task.dataset)
    rows = [
        (sample.input, sample.target, f"<answer>{samples[number - number % 2].target}</answer>")
        for number, sample in enumerate(samples)
    ]
    (folder / "replies.json").write_text(json.dumps(rows))


def main(cases: list[str]) -> None:
    print("         case   bare s   ours s  ratio  bare CPU  ours CPU  ratio")
    for case in cases or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            prepare(case, Path(scratch))
            runs = [
                [measure(sys.executable, __file__, side, scratch)[:2] for side in ("bare", "ours")]
                for _ in range(REPEATS)
            ]
        (bare, bare_cpu), (ours, ours_cpu) = (min(side) for side in zip(*runs, strict=True))
        print(
            f"{case:>13} {bare:>8.1f} {ours:>8.1f} {ours / bare:>6.2f}"
            f" {bare_cpu:>9.1f} {ours_cpu:>9.1f} {ours_cpu / bare_cpu:>6.2f}"
        )


if __name__ == "__main__":
    evaluate(sys.argv[1], Path(sys.argv[2])) if sys.argv[1:2] in (["bare"], ["ours"]) else main(sys.argv[1:])
