"""What a task adds to Inspect's own time, with an instant model: `python benchmarks/task_overhead.py`.

Both sides pose the same prompts on distinct literature problems and get the same replies, half of them
right. Each run is a fresh process, so ours also pays for its imports and for reading the problem file.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

SIZES = (100, 1000)
REPEATS = 3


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
    if side == "bare":
        task = Task([Sample(prompt, target=key) for prompt, key, _ in rows], scorer=match())
    else:
        task, options["task_args"] = "nmrbench/custom", {"file": str(folder / "problems.jsonl")}
    (log,) = eval(task, display="none", **options)
    assert log.results.completed_samples == len(rows), log.error


def prepare(size: int, folder: Path) -> None:
    from nmrbench import problems
    from nmrbench.tasks.custom import custom

    every = [problem for name in ("exp450", "molquest", "nmrarena") for problem in problems.load(name)]
    posed = [replace(problem, id=str(number)) for number, problem in enumerate(every) if problem.h][:size]
    problems.write(posed, folder / "problems.jsonl")
    samples = list(custom(str(folder / "problems.jsonl")).dataset)
    rows = [
        (sample.input, sample.target, f"<answer>{samples[number - number % 2].target}</answer>")
        for number, sample in enumerate(samples)
    ]
    (folder / "replies.json").write_text(json.dumps(rows))


def timed(side: str, folder: Path) -> tuple[float, float]:
    before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    subprocess.run([sys.executable, __file__, side, folder], check=True)
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    print(" samples   bare s   ours s  ratio  bare CPU  ours CPU  ratio")
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            prepare(size, Path(scratch))
            runs = [[timed(side, Path(scratch)) for side in ("bare", "ours")] for _ in range(REPEATS)]
        (bare, bare_cpu), (ours, ours_cpu) = (min(side) for side in zip(*runs, strict=True))
        print(
            f"{size:>8} {bare:>8.1f} {ours:>8.1f} {ours / bare:>6.2f}"
            f" {bare_cpu:>9.1f} {ours_cpu:>9.1f} {ours_cpu / bare_cpu:>6.2f}"
        )


if __name__ == "__main__":
    evaluate(sys.argv[1], Path(sys.argv[2])) if len(sys.argv) > 1 else main()
