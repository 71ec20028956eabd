"""Made-up problems, and studies of them served in this process or by the real command."""

import subprocess
import sys
from contextlib import contextmanager
from functools import cache

from nmrbench.chem import parse_peaks
from nmrbench.human_data.study import Protocol, create_study
from nmrbench.problems import Difficulty, ProblemSet, make_problem

# The shifts are rough estimates, not measurements.
_ROWS = {
    "ethanol": ("CCO", "3.7 (q, J = 7.0 Hz, 2H), 2.4 (br s, 1H), 1.2 (t, J = 7.0 Hz, 3H)", "58.0, 18.0"),
    "ester": (
        "CCOC(C)=O",
        "4.1 (q, J = 7.0 Hz, 2H), 2.0 (s, 3H), 1.3 (t, J = 7.0 Hz, 3H)",
        "171, 60, 21, 14",
    ),
    "nitrile": ("CCC#N", "2.4 (q, J = 7.5 Hz, 2H), 1.3 (t, J = 7.5 Hz, 3H)", "121.0, 11.0, 10.0"),
    "bromide": ("CC(C)Br", "4.3 (sept, J = 6.5 Hz, 1H), 1.7 (d, J = 6.5 Hz, 6H)", "45.0, 28.0"),
    "ketone": ("CCC(=O)CC", "2.4 (q, J = 7.0 Hz, 4H), 1.1 (t, J = 7.0 Hz, 6H)", "212.0, 35.0, 8.0"),
    "flagged": ("CCCC(C)=O", "2.4 (t, 2H), 2.1 (s, 3H), 1.6 (m, 2H), 0.9 (t, 3H)", "45.0, 30.0"),
}


@cache
def made_up_problems():
    problems = (
        make_problem(id, smiles, parse_peaks(h, "1H"), parse_peaks(c, "13C"), difficulty=Difficulty.EASY)
        for id, (smiles, h, c) in _ROWS.items()
    )
    return ProblemSet("made_up", tuple(problems), private=True)


def small_study(folder, only=("ester",), participants=3, name=None, **settings):
    """Everyone gets all the problems in `only`."""
    protocol = Protocol(**{"easy": len(only), "moderate": 0, "hard": 0, "optional": 0, **settings})
    return create_study(
        folder, made_up_problems(), participants=participants, protocol=protocol, only=only, name=name
    )


@contextmanager
def served(folder):
    """Run `nmrbench study serve` on loopback. Yields the process, its address and the instructor's link."""
    command = [sys.executable, "-c", "from nmrbench.cli import main; main()", "study", "serve", folder]
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            address, instructor = (process.stdout.readline().split()[1] for _ in range(2))
            assert address.startswith("http://127.0.0.1:")
            yield process, address, instructor
        finally:
            process.terminate()
