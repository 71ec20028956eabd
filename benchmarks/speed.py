"""Time each feature through each interface, on a small and a large input, beside a peer or a baseline.

    python benchmarks/speed.py [FEATURE ...] [--size N]

Every time is of a new process, from start to exit, in a fresh copy of the inputs. The model is a
loopback server that answers at once. It takes about half an hour on two cores, and needs the published data.
"""

import argparse
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import study_server
from features import MODEL, Baseline, Command, Feature, features
from measuring import Cost, measure
from support.scripted import openai_server

from nmrbench import elucidation
from nmrbench.downloads import DEFAULT_MIRROR
from nmrbench.files import cache_dir

HTTP = "study server"


def instant_reply(request: dict) -> str:
    """An agent's plan or verdict, or else a wrong answer that changes with the question."""
    first = request["messages"][0]
    if first["role"] == "system":
        return "{}" if first["content"].startswith("You plan") else '{"verdict": "accept"}'
    return f"<answer>{'C' * (1 + len(first['content']) % 9)}Oc1ccc(cc1)C(=O)Nc1ccc(Cl)nc1</answer>"


class Timer:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self.inputs, self.cost = cache(self._inputs), cache(self._cost)

    def _inputs(self, prepare: Callable[[Path, int], object], size: int) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        prepare(folder, size)
        return folder

    def _cost(self, command: Command, inputs: Path, repeats: int) -> Cost:
        """A library's index is forgotten afterwards, so that no run profits from another's."""
        indexes = set((cache_dir() / "libraries").glob("*"))
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            shutil.copytree(inputs, folder, dirs_exist_ok=True)
            cost = min(measure(*command, cwd=Path(folder)) for _ in range(repeats))
        for index in set((cache_dir() / "libraries").glob("*")) - indexes:
            index.unlink()
        return cost

    def seconds(self, feature: Feature, baseline: Baseline, size: int) -> float:
        def at(size: int) -> float:
            return self.cost(baseline.command, self.inputs(feature.prepare, size), feature.repeats).seconds

        if baseline.most is None or size <= baseline.most:
            return at(size)
        least = feature.sizes[0]
        return at(least) + (at(baseline.most) - at(least)) * (size - least) / (baseline.most - least)

    def rows(self, name: str, feature: Feature, size: int) -> Iterator[list[str]]:
        baseline = feature.baseline
        theirs = self.seconds(feature, baseline, size) if baseline.available else None
        for interface, command in feature.interfaces.items():
            ours = self.cost(command, self.inputs(feature.prepare, size), feature.repeats)
            beside = ["not installed", ""]
            if theirs is not None:
                beside = [
                    f"{'≈' * (size > (baseline.most or size))}{theirs:.2f}",
                    f"{theirs / ours.seconds:.1f}",
                ]
            megabytes = f"{ours.megabytes:.0f}" if ours.megabytes else ""
            yield [name, f"{size:,}", interface, f"{ours.seconds:.2f}", megabytes, baseline.name, *beside]


def main() -> None:
    known = features()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("features", nargs="*", default=[*known, HTTP], help=", ".join([*known, HTTP]))
    parser.add_argument("--size", type=int, help="time only this size")
    options = parser.parse_args()
    os.environ["NMRBENCH_MIRROR"] = str(Path(os.environ.get("NMRBENCH_MIRROR") or DEFAULT_MIRROR).resolve())
    elucidation.warm_up()
    elucidation.Library.default()
    print("| Feature | Size | Interface | Seconds | Peak MB | Baseline | Its seconds | Times as fast |")
    print("|---|--:|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch, openai_server(instant_reply) as (url, _):
        os.environ.update(INSPECT_EVAL_MODEL=MODEL, LOOPBACK_BASE_URL=url, LOOPBACK_API_KEY="unused")
        timer = Timer(Path(scratch))
        for name in (name for name in options.features if name != HTTP):
            for size in [options.size] if options.size else known[name].sizes:
                for row in timer.rows(name, known[name], size):
                    print("|", " | ".join(row), "|", flush=True)
    if HTTP in options.features:
        study_server.report([options.size] if options.size else [30, 300], seconds=15)


if __name__ == "__main__":
    main()
