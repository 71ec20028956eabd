"""Distil the accurate predictor into the small one that guides the search.

It also learns pieces with open sites, and the odd structures that edits give, labelled by the accurate one.
"""

import argparse

import corpus
import numba
import numpy as np
import torch
from label_analogues import taught
from network import Example, ShiftNetwork, train
from torch import Tensor
from train_accurate import errors, examples_by_split, surprise

from nmrbench.elucidation import model
from nmrbench.elucidation.kernels.cuts import cuttable_bonds, piece_around
from nmrbench.elucidation.kernels.edits import apply_edit, list_edits
from nmrbench.elucidation.kernels.features import features_of
from nmrbench.elucidation.kernels.graph import ELEMENT, ELEMENTS, HYDROGENS, C, Graph
from nmrbench.elucidation.kernels.network import C_SCALE, C_SHIFT, H_GAP, H_SCALE, H_SHIFT, predict
from nmrbench.elucidation.kernels.sites import subgraph

MAX_ATOMS = 45
WHOLE_SHARE = 0.4


@numba.njit
def _edited(graph: Graph, seed: int) -> Graph:
    np.random.seed(seed)
    features = features_of(graph)
    edits = list_edits(graph, features, np.zeros(len(ELEMENTS), np.bool_))
    for _ in range(min(len(edits), 50)):
        edited, valid = apply_edit(graph, features, edits[np.random.randint(len(edits))])
        if valid:
            return edited
    return graph


def labelled_graphs() -> list[tuple[Graph, np.ndarray, np.ndarray]]:
    """Graphs with their cuttable bonds and the accurate predictor's output in one solvent."""
    random, labelled = np.random.default_rng(0), []
    heads = [model.network("accurate", solvent) for solvent in model.SOLVENTS]
    graphs = [graph for graph, _ in taught()] + [
        each.graph
        for each in corpus.known()
        if len(each.graph) <= MAX_ATOMS and random.random() < (0.15 if each.source == "npclassifier" else 0.6)
    ]
    for seed, parent in enumerate(graphs):
        for graph in (parent, _edited(parent, seed)) if random.random() < 0.15 else (parent,):
            labels, head = np.full((len(graph), len(heads), 5), np.nan, np.float32), seed % len(heads)
            labels[:, head] = predict(heads[head], graph, features_of(graph))
            labels[graph[:, ELEMENT] != C, :, C_SHIFT] = np.nan
            labels[graph[:, HYDROGENS] == 0, :, H_SHIFT] = np.nan
            labelled.append((graph, cuttable_bonds(graph), labels))
    return labelled


def draw(labelled: list[tuple[Graph, np.ndarray, np.ndarray]], step: int) -> list[Example]:
    random, examples = np.random.default_rng(step), []
    for index in random.integers(len(labelled), size=128):
        graph, bonds, labels = labelled[index]
        if random.random() > WHOLE_SHARE:
            cuts = bonds[random.random(len(bonds)) < 0.08 + 0.9 * random.random() ** 2]
            atoms = piece_around(graph, random.integers(len(graph)), cuts)
            graph, labels = subgraph(graph, atoms), labels[atoms]
        examples.append(Example.of(graph, labels))
    return examples


def loss_of(outputs: Tensor, labels: Tensor) -> Tensor:
    """The teacher's own error is added to the miss, so that the scales describe errors against experiment."""
    total, atoms = torch.zeros(()), len(labels)
    outputs, labels = outputs.flatten(0, 1), labels.flatten(0, 1)
    for shift, scale, floor, unit in ((C_SHIFT, C_SCALE, 0.15, 1.0), (H_SHIFT, H_SCALE, 0.015, 10.0)):
        rows = ~labels[:, shift].isnan()
        out, given = outputs[rows], labels[rows]
        miss = out[:, shift] - given[:, shift]
        spread, width = surprise(torch.hypot(miss.detach(), given[:, scale]), out[:, scale], floor)
        total = total + spread.sum() + (miss.abs() * (unit / width).sqrt()).sum() * (1 if unit == 1 else 0.6)
    rows = ~labels[:, H_SHIFT].isnan()
    return (total + 5 * (outputs[rows, H_GAP] - labels[rows, H_GAP]).abs().sum()) / atoms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=26000)
    steps = parser.parse_args().steps
    torch.manual_seed(0)
    labelled, held_out = labelled_graphs(), examples_by_split()["random"]
    network = ShiftNetwork(width=64, depth=5)
    checkpoint = corpus.WORK / f"fast-{steps}.pt"
    train(
        network,
        lambda step: draw(labelled, step),
        loss_of,
        steps,
        checkpoint,
        lambda: errors(network, held_out),
        decay=0.02,
    )
    network.export(model.WEIGHTS / "fast.npz")


if __name__ == "__main__":
    main()
