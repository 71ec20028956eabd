"""What a command costs, with its workers, from start to exit."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

NMRBENCH, INSPECT = (Path(sys.executable).with_name(name) for name in ("nmrbench", "inspect"))


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak of all its processes together."""
    largest_megabytes: float
    """The peak of any one of them."""


def measure(*command: object, cwd: Path | None = None) -> Cost:
    """The command's output is shown only if it fails."""
    together, largest, ended = [0], [0], threading.Event()

    def watch(process: psutil.Process) -> None:
        while not ended.wait(0.2):
            with suppress(psutil.Error):
                sizes = [each.memory_info().rss for each in (process, *process.children(recursive=True))]
                together[0], largest[0] = max(together[0], sum(sizes)), max(largest[0], *sizes)

    with tempfile.TemporaryFile() as output:
        before, started = os.times(), time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=output, stderr=output)
        threading.Thread(target=watch, args=(psutil.Process(process.pid),), daemon=True).start()
        process.wait()
        seconds, after = time.perf_counter() - started, os.times()
        ended.set()
        if process.returncode:
            output.seek(0)
            sys.exit(f"{output.read()[-3000:].decode(errors='replace')}\n{command} failed.")
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(seconds, cpu, together[0] / 1e6, largest[0] / 1e6)
