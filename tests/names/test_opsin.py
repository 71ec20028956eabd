import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil

from nmrbench.names import opsin, resolve_name

# Short, but it spells a molecule of millions of atoms.
EXPLOSIVE = "tetrakis(" + "tris(" * 12 + "methyl" + ")methyl" * 12 + ")methane"


def test_threads_each_get_their_own_names_structure():
    lengths = ["prop", "but", "pent", "hex", "hept", "oct", "non", "dec"]
    cases = [
        (f"1-{halo}o{stem}ane", symbol, n)
        for halo, symbol in [("brom", "Br"), ("iod", "I")]
        for n, stem in enumerate(lengths, 3)
    ]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(resolve_name, [name for name, _, _ in cases]))
    assert [one.smiles for one in found] == ["C" * n + symbol for _, symbol, n in cases]


def test_a_name_that_would_stall_opsin_is_refused_and_its_neighbours_are_not():
    opsin.prefetch(["undecan-3-ol", EXPLOSIVE, "undecan-4-ol"])
    assert resolve_name("undecan-4-ol").smiles == "CCCCCCCC(O)CCC"
    assert resolve_name(EXPLOSIVE).status == "unresolved"
    assert resolve_name("undecan-3-ol").smiles == "CCCCCCCCC(O)CC"


def test_an_opsin_that_is_killed_is_replaced_and_costs_no_name():
    resolve_name("dodecan-2-ol")
    (java,) = [
        child for child in psutil.Process().children() if any("opsin" in part for part in child.cmdline())
    ]
    java.kill()
    assert resolve_name("dodecan-3-ol").smiles == "CCCCCCCCCC(O)CC"


def test_over_long_answers_are_refused():
    assert resolve_name("methyl" * 3000 + "benzene").status == "unresolved"
    assert resolve_name("C" * 1900).status == "unresolved"


def test_names_resolve_without_system_java_or_a_writable_cache(tmp_path):
    (tmp_path / "file").touch()
    environment = {**os.environ, "PATH": "", "NMRBENCH_CACHE": str(tmp_path / "file" / "cache")}
    code = "from nmrbench.names import resolve_name as r; print(r('propan-1-ol').smiles, r('67-64-1').smiles)"
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "CCCO CC(C)=O\n"
    )
