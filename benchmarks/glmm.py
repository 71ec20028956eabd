"""`fit_glmm` beside lme4's `glmer`: agreement and CPU time of the fit alone. Needs Rscript with lme4.

python benchmarks/glmm.py [ROWS ...]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from nmrbench.analysis import fit_glmm

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.glmm_tables import FORMULA, GROUPS, study_table

# patsy puts its terms in the formula's order too, so the two lists of estimates line up.
print("   rows   glmer s   ours s   times   max estimate gap   max SE gap   log-likelihood gap")
for size in map(int, sys.argv[1:] or ["5000", "100000"]):
    table = study_table(size, seed=1)
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(f"{folder}/rows.csv", index=False)
        script = Path(__file__).with_suffix(".R")
        output = subprocess.check_output(["Rscript", script, f"{folder}/rows.csv"], text=True)
    their_seconds, their_llf, *figures = map(float, output.split())
    estimates, errors = np.split(np.array(figures), 2)
    start = time.process_time()
    fit = fit_glmm(table, FORMULA, GROUPS)
    seconds = time.process_time() - start
    print(
        f"{len(table):7} {their_seconds:9.2f} {seconds:8.2f} {their_seconds / seconds:7.1f} "
        f"{np.abs(fit.params - estimates).max():18.4f} {np.abs(fit.bse / errors - 1).max():12.2%} "
        f"{fit.llf - their_llf:20.3f}"
    )
