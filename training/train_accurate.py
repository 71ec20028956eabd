"""Train the accurate shift predictor on nmrshiftdb2."""

import argparse
import pickle
from pathlib import Path

import corpus
import numpy as np
import pandas as pd
import torch
from network import Example, ShiftNetwork, collate, train
from torch import Tensor

CARBON, PROTON, GAP, CARBON_NOISE, PROTON_NOISE = range(5)
# How much wider than a depositor's assignment the errors of an inferred one are taken to be.
NOISE = {"source": 1.0, "inferred": 1.0001, "inferred_1h_only": 2.0}


def measurements() -> dict[str, np.ndarray]:
    """By SMILES, rows of atom and targets: the median over its best-assigned spectra."""
    saved = corpus.WORK / "measurements.pickle"
    if not saved.exists():
        rows = pd.read_parquet(corpus.TABLES / "nmrshiftdb2_assigned.parquet").query("not suspect")
        rows["noise"] = rows["mapping"].map(NOISE)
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
    measured, splits = measurements(), {}
    for molecule in corpus.measured():
        if (rows := measured.get(molecule.smiles)) is not None:
            targets = np.full((len(molecule.graph), 5), np.nan, np.float32)
            targets[rows[:, 0].astype(int)] = rows[:, 1:]
            splits.setdefault(molecule.held_out, []).append(Example.of(molecule.graph, targets))
    return splits


def surprise(error: Tensor, log_scale: Tensor, floor: float) -> tuple[Tensor, Tensor]:
    """A Laplace-like loss with heavy tails, since some assignments are wrong."""
    scale = log_scale.exp() + floor
    return 5 * torch.log1p(error.abs() / (4 * scale)) + scale.log(), scale.detach()


def loss_of(outputs: Tensor, targets: Tensor) -> Tensor:
    carbons, protons = ~targets[:, CARBON].isnan(), ~targets[:, PROTON].isnan()
    out, seen = outputs[carbons], targets[carbons]
    cost, scale = surprise(out[:, 0] - seen[:, CARBON], out[:, 1], 0.15)
    # Weighting by the scale's root keeps hard atoms from being given up on.
    carbon_loss = (cost * scale.sqrt().clamp(max=2)).sum()
    out, seen = outputs[protons], targets[protons]
    noise = seen[:, PROTON_NOISE]
    cost, scale = surprise(out[:, 2] - seen[:, PROTON], out[:, 3] + noise.log() / 2, 0.015)
    proton_loss = (cost * (10 * scale).sqrt().clamp(max=2) / noise).sum()
    gap_loss = (5 * (out[:, 4] - seen[:, GAP]).abs() * (noise < 2)).sum()
    return (carbon_loss + 0.7 * proton_loss + gap_loss) / len(targets)


def errors(network: ShiftNetwork, examples: list[Example]) -> str:
    """Mean absolute errors on the depositors' own assignments."""
    inputs, bonds, targets = collate(examples)
    outputs = network(inputs, bonds)
    carbon = (outputs[:, 0] - targets[:, CARBON])[targets[:, CARBON_NOISE] == 1].abs()
    proton = (outputs[:, 2] - targets[:, PROTON])[targets[:, PROTON_NOISE] == 1].abs()
    return f"13C {carbon.mean():.3f} (n={len(carbon)}) 1H {proton.mean():.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=192)
    parser.add_argument("--depth", type=int, default=7)
    parser.add_argument("--steps", type=int, default=18000)
    parser.add_argument("--dropout", type=float, default=0.1)
    parser.add_argument("--out", type=Path, default=Path("src/nmrbench/elucidation/weights/accurate.npz"))
    arguments = parser.parse_args()
    torch.manual_seed(0)
    splits = examples_by_split()
    pool = splits[""]
    network = ShiftNetwork(arguments.width, arguments.depth, arguments.dropout)
    train(
        network,
        lambda step: [pool[index] for index in np.random.default_rng(step).integers(len(pool), size=96)],
        loss_of,
        arguments.steps,
        corpus.WORK / f"accurate-{arguments.width}-{arguments.depth}-{arguments.steps}.pt",
        lambda: " | ".join(f"{name} {errors(network, splits[name])}" for name in ("random", "scaffold")),
        decay=0.1,
    )
    network.export(arguments.out)


if __name__ == "__main__":
    main()
