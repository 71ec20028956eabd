"""How many published peak lists `parse_peaks` reads, how often they then fit their structure, and how fast.

    python benchmarks/peak_lists.py [--list]

The baseline takes every decimal number outside brackets as a shift, and every "nH" as an integral.
`--list` prints each text that is refused, and the ids whose counts disagree with the structure.
"""

import re
import sys
import time

from nmrbench.chem import Nucleus, Peak, parse_peaks, read_smiles
from nmrbench.errors import InputError
from nmrbench.problems import Flag, make_problem
from nmrbench.problems.literature import tuning_rows

NUCLEI: tuple[Nucleus, ...] = ("1H", "13C")
COUNT_FLAGS = {
    "1H": {Flag.NO_1H, Flag.NO_INTEGRALS, Flag.WRONG_INTEGRALS},
    "13C": {Flag.NO_13C, Flag.MISSING_13C_PEAKS, Flag.EXTRA_13C_PEAKS},
}


def one_expression(text: str, nucleus: Nucleus) -> tuple[Peak, ...]:
    signals = re.findall(r"\([^()]*\)|(\d+\.\d+)(?:\s*[-–]\s*\d+\.\d+)?\s*(\([^()]*\))?", text)
    return tuple(
        Peak(float(shift), int(count[1]) if (count := re.search(r"(\d+) ?H\b", bracket)) else None)
        for shift, bracket in signals
        if shift
    )


def main() -> None:
    texts = [
        (str(number), row["SMILES"], nucleus, row[f"{nucleus} NMR text"])
        for number, row in enumerate(tuning_rows(), 1)
        for nucleus in NUCLEI
        if row[f"{nucleus} NMR chemical shifts"] != "N/A"
    ]
    keyed = {id for id, smiles, _, _ in texts if "." not in smiles and read_smiles(smiles)}
    print(f"{'reader':15} {'texts':>6} {'read':>6} {'1H fit':>10} {'13C fit':>10} {'µs a text':>10}")
    for reader in (one_expression, parse_peaks):
        start, read = time.process_time(), {}
        for id, _, nucleus, text in texts:
            try:
                read[id, nucleus] = reader(text, nucleus)
            except InputError as error:
                if "--list" in sys.argv:
                    print(f"  {id}: {error}")
        seconds = time.process_time() - start
        fits: dict[str, dict[str, bool]] = {nucleus: {} for nucleus in NUCLEI}
        for id, smiles, nucleus, _ in texts:
            if id in keyed:
                flags = make_problem(id, smiles, read.get((id, "1H"), ()), read.get((id, "13C"), ())).flags
                fits[nucleus][id] = COUNT_FLAGS[nucleus].isdisjoint(flags)
        shares = " ".join(f"{sum(fit.values())}/{len(fit)}".rjust(10) for fit in fits.values())
        done = sum(map(bool, read.values()))
        print(f"{reader.__name__:15} {len(texts):6} {done:6} {shares} {seconds / len(texts) * 1e6:10.0f}")
    if "--list" in sys.argv:
        for nucleus, fit in fits.items():
            print(f"{nucleus} counts disagree:", *(id for id, agrees in fit.items() if not agrees))


if __name__ == "__main__":
    main()
