"""Train the accurate shift predictor on nmrshiftdb2, and on the analogues that the teacher labelled."""

import argparse
import pickle
from pathlib import Path

import corpus
import numpy as np
import pandas as pd
import torch
from label_analogues import taught
from network import Example, ShiftNetwork, collate, train
from torch import Tensor

from nmrbench.elucidation.kernels.graph import HYDROGENS
from nmrbench.elucidation.model import SOLVENTS, WEIGHTS

CARBON, PROTON, GAP, CARBON_NOISE, PROTON_NOISE = range(5)
# A shift's loss is divided by its noise. A taught shift counts once for each head.
NOISE, TAUGHT_NOISE = {"source": 1.0, "inferred": 1.25, "inferred_1h_only": 1.7}, 2.0
DMSO_SHARE = 0.35
_MEASURED_IN_BATCH, _TAUGHT_IN_BATCH, _TAUGHT_LEFT_OUT = 26, 70, 300


def measurements() -> dict[str, np.ndarray]:
    """By SMILES, rows of atom and targets: the median over its best-assigned spectra."""
    saved = corpus.WORK / "measurements.pickle"
    if not saved.exists():
        rows = pd.read_parquet(corpus.TABLES / "nmrshiftdb2_assigned.parquet").query("not suspect")
        rows["noise"] = rows["mapping"].map(NOISE)
        # Protons were inferred far less surely than carbons.
        rows.loc[rows["nucleus"] == "1H", "noise"] **= 4
        rows = rows[rows["noise"] == rows.groupby(["smiles", "nucleus"])["noise"].transform("min")]
        atom = ["smiles", "atom_index", "nucleus"]
        each = rows.groupby([*atom, "source_id", "spectrum_no"]).agg(
            low=("shift", "min"), high=("shift", "max"), noise=("noise", "first")
        )
        each = each.assign(mean=(each["low"] + each["high"]) / 2, gap=(each["high"] - each["low"]) / 2)
        wide = each.groupby(atom).median().unstack()
        wide = wide[[("mean", "13C"), ("mean", "1H"), ("gap", "1H"), ("noise", "13C"), ("noise", "1H")]]
        values = np.column_stack([wide.index.get_level_values(1), wide.to_numpy()]).astype(np.float32)
        groups = wide.groupby(level=0).indices
        saved.write_bytes(pickle.dumps({smiles: values[indexes] for smiles, indexes in groups.items()}))
    return pickle.loads(saved.read_bytes())


def examples_by_split() -> dict[str, list[Example]]:
    """Measurements teach the head for any solvent, since few of them name theirs."""
    measured, splits = measurements(), {}
    for molecule in corpus.measured():
        if (rows := measured.get(molecule.smiles)) is not None:
            targets = np.full((len(molecule.graph), len(SOLVENTS), 5), np.nan, np.float32)
            targets[rows[:, 0].astype(int), 0] = rows[:, 1:]
            splits.setdefault(molecule.held_out, []).append(Example.of(molecule.graph, targets))
    return splits


def taught_examples() -> list[Example]:
    random, examples = np.random.default_rng(0), []
    for graph, labels in taught():
        targets = np.full((len(graph), len(SOLVENTS), 5), TAUGHT_NOISE, np.float32)
        targets[:, :, :CARBON_NOISE] = labels[:, [int(random.random() < DMSO_SHARE), 0, 1]]
        targets[graph[:, HYDROGENS] != 2, :, GAP] = 0
        examples.append(Example.of(graph, targets))
    return examples


def surprise(error: Tensor, log_scale: Tensor, floor: float) -> tuple[Tensor, Tensor]:
    """A Laplace-like loss with heavy tails, since some assignments are wrong."""
    scale = log_scale.exp() + floor
    return 5 * torch.log1p(error.abs() / (4 * scale)) + scale.log(), scale.detach()


def loss_of(outputs: Tensor, targets: Tensor) -> Tensor:
    atoms, outputs, targets = len(targets), outputs.flatten(0, 1), targets.flatten(0, 1)
    carbons, protons = ~targets[:, CARBON].isnan(), ~targets[:, PROTON].isnan()
    out, seen = outputs[carbons], targets[carbons]
    cost, scale = surprise(out[:, 0] - seen[:, CARBON], out[:, 1], 0.15)
    # Weighting by the scale's root keeps hard atoms from being given up on.
    carbon_loss = (cost * scale.sqrt().clamp(max=2) / seen[:, CARBON_NOISE]).sum()
    out, seen = outputs[protons], targets[protons]
    cost, scale = surprise(out[:, 2] - seen[:, PROTON], out[:, 3], 0.015)
    cost = 0.8 * cost * (10 * scale).sqrt().clamp(max=2) + 5 * (out[:, 4] - seen[:, GAP]).abs()
    return (carbon_loss + (cost / seen[:, PROTON_NOISE]).sum()) / atoms


def errors(network: ShiftNetwork, examples: list[Example], head: int = 0, noise: float = 1.0) -> str:
    """Mean absolute errors, by default on the depositors' own assignments."""
    inputs, bonds, targets = collate(examples)
    outputs, targets = network(inputs, bonds)[:, head], targets[:, head]
    carbon = (outputs[:, 0] - targets[:, CARBON])[targets[:, CARBON_NOISE] == noise].abs()
    proton = (outputs[:, 2] - targets[:, PROTON])[targets[:, PROTON_NOISE] == noise].abs()
    return f"13C {carbon.nanmean():.3f} (n={carbon.isfinite().sum()}) 1H {proton.nanmean():.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=192)
    parser.add_argument("--depth", type=int, default=7)
    parser.add_argument("--steps", type=int, default=32000)
    parser.add_argument("--dropout", type=float, default=0.05)
    parser.add_argument("--out", type=Path, default=WEIGHTS / "accurate.npz")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    splits, lessons = examples_by_split(), taught_examples()
    pools = {_MEASURED_IN_BATCH: splits[""], _TAUGHT_IN_BATCH: lessons[_TAUGHT_LEFT_OUT:]}
    network = ShiftNetwork(arguments.width, arguments.depth, arguments.dropout)

    def batch(step: int) -> list[Example]:
        random = np.random.default_rng(step)
        return [
            pool[index] for size, pool in pools.items() for index in random.integers(len(pool), size=size)
        ]

    def report() -> str:
        measured = " | ".join(f"{name} {errors(network, splits[name])}" for name in ("random", "scaffold"))
        return f"{measured} | teacher {errors(network, lessons[:_TAUGHT_LEFT_OUT], 1, TAUGHT_NOISE)}"

    checkpoint = corpus.WORK / f"accurate-{arguments.width}-{arguments.depth}-{arguments.steps}.pt"
    train(network, batch, loss_of, arguments.steps, checkpoint, report, decay=0.07)
    network.export(arguments.out)


if __name__ == "__main__":
    main()
