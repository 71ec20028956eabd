"""The command on a bad day, in a process of its own."""

import resource
import signal
import subprocess
import sys
import time

import psutil
import pytest

PROGRAM = [sys.executable, "-c", "from nmrbench.cli import main; main()"]


@pytest.mark.parametrize(
    "words",
    [
        "export practice --spectra --out größe.xlsx",
        "export practice --spectra --out größe.parquet",
        "export practice --spectra --out größe.csv",
        "study simulate --set practice --participants 5 --db größe.duckdb",
    ],
)
def test_a_disk_that_fills_names_the_file_and_leaves_nothing(tmp_path, words):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    command = [*PROGRAM, *words.split()]
    run = subprocess.run(command, cwd=tmp_path, preexec_fn=limit_files, capture_output=True, text=True)
    assert run.returncode == 1
    assert words.split()[-1] in run.stderr
    assert "Traceback" not in run.stderr
    assert not list(tmp_path.iterdir())


def test_ctrl_c_during_the_imports_is_quiet():
    with subprocess.Popen([*PROGRAM, "audit", "practice"], stderr=subprocess.PIPE) as run:
        while not any("rdkit" in each.path for each in psutil.Process(run.pid).memory_maps()):
            time.sleep(0.005)
        run.send_signal(signal.SIGINT)
        assert run.wait(30) in (130, -signal.SIGINT)
        assert b"Traceback" not in run.stderr.read()
