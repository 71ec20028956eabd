"""The shift network in PyTorch, and its training loop. `elucidation/kernels/network.py` runs the result."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from layer import Layer
from torch import Tensor, nn
from torch.nn import functional

from nmrbench.elucidation.kernels.features import BOND_KINDS, INPUT_VALUES, features_of, network_inputs
from nmrbench.elucidation.kernels.graph import DEGREE, MAX_DEGREE, NEIGHBOUR, Graph
from nmrbench.elucidation.model import SOLVENTS

# Outputs: 13C shift, log of its error, 1H shift, log of its error, half the gap of a CH2's two protons.
OUTPUT_SCALE = torch.tensor([30.0, 0.5, 1.5, 0.5, 0.1])
CORRECTION_SCALE = torch.tensor([0.05, 0.5, 0.3, 0.5, 0.3])
OUTPUT_OFFSET = torch.tensor([100.0, 2.0, 4.0, -0.5, 0.0])


@dataclass(frozen=True)
class Example:
    inputs: np.ndarray
    bonds: np.ndarray
    """Rows of atom, neighbour and bond kind, once in each direction."""
    targets: np.ndarray
    """By atom, solvent and quantity."""

    @classmethod
    def of(cls, graph: Graph, targets: np.ndarray) -> "Example":
        features = features_of(graph)
        atoms, slots = np.nonzero(np.arange(MAX_DEGREE) < graph[:, DEGREE, None])
        bonds = np.stack([atoms, graph[atoms, NEIGHBOUR + slots], features.bonds[atoms, slots]], 1)
        return cls(network_inputs(graph, features).astype(np.int16), bonds.astype(np.int16), targets)


def collate(examples: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
    starts = np.cumsum([0] + [len(example.inputs) for example in examples[:-1]])
    bonds = np.concatenate([example.bonds for example in examples]).astype(np.int64)
    bonds[:, :2] += np.repeat(starts, [len(example.bonds) for example in examples])[:, None]
    inputs = np.concatenate([example.inputs for example in examples]).astype(np.int64)
    targets = np.concatenate([example.targets for example in examples])
    # Few distinct shapes let PyTorch reuse its matrix kernels.
    padding = ((0, -len(inputs) % 64), (0, 0), (0, 0))
    inputs, targets = np.pad(inputs, padding[:2]), np.pad(targets, padding, constant_values=np.nan)
    return torch.from_numpy(inputs), torch.from_numpy(bonds.T.copy()), torch.from_numpy(targets)


class ShiftNetwork(nn.Module):
    def __init__(self, width: int, depth: int, dropout: float = 0.0) -> None:
        super().__init__()

        def random(scale: float, *shape: int) -> nn.Parameter:
            return nn.Parameter(torch.randn(*shape) * scale)

        self.dropout = dropout
        self.embedding = random(0.3, INPUT_VALUES, width)
        self.spread = nn.ParameterList(random(0.7 * width**-0.5, width, 3 * width) for _ in range(depth))
        self.bonds = nn.ParameterList(random(0.1, BOND_KINDS, width) for _ in range(depth))
        self.gather = nn.ParameterList(random(0.2 * width**-0.5, width, width) for _ in range(depth))
        self.hidden = random(width**-0.5, width, width)
        self.output = random(0.01, len(SOLVENTS), len(OUTPUT_SCALE), width)

    def forward(self, inputs: Tensor, bonds: Tensor) -> Tensor:
        width = self.embedding.shape[1]
        state = functional.embedding_bag(inputs, self.embedding, mode="sum")
        for spread, bond_bias, gather in zip(self.spread, self.bonds, self.gather, strict=True):
            if self.training and self.dropout:
                # One mask for the batch costs next to nothing, unlike one for each atom.
                gather = gather * functional.dropout(torch.ones(width, 1), self.dropout)
            state = Layer.apply(state, spread, bond_bias, gather, bonds)
        hidden = (functional.rms_norm(state, (width,), eps=1e-6) @ self.hidden).relu()
        return torch.einsum("aw,sow->aso", hidden, self._heads()) + OUTPUT_OFFSET

    def _heads(self) -> Tensor:
        """A named solvent's head is a correction to the first, and so shares what is learned there."""
        general, corrections = self.output[:1], self.output[1:] * CORRECTION_SCALE[:, None]
        return torch.cat([general, general + corrections]) * OUTPUT_SCALE[:, None]

    def export(self, path: Path) -> None:
        layers = {name: torch.stack(list(getattr(self, name))) for name in ("spread", "bonds", "gather")}
        halved = {"embedding": self.embedding, **layers, "hidden": self.hidden}
        arrays = {name: value.detach().numpy().astype(np.float16) for name, value in halved.items()}
        output = self._heads().detach().numpy()
        path.parent.mkdir(exist_ok=True)
        np.savez_compressed(path, **arrays, output=output, offset=OUTPUT_OFFSET.numpy())


def train(
    network: ShiftNetwork,
    next_batch: Callable[[int], Sequence[Example]],
    loss_of: Callable[[Tensor, Tensor], Tensor],
    steps: int,
    checkpoint: Path,
    report: Callable[[], str],
    decay: float,
) -> None:
    """Muon on the square layers and Adam on the rest. A stopped run goes on from its checkpoint."""
    matrices = [*network.spread, *network.gather, network.hidden]
    others = [network.embedding, *network.bonds, network.output]
    optimisers = [
        torch.optim.Muon(matrices, lr=1.0, weight_decay=decay, adjust_lr_fn="match_rms_adamw", ns_steps=4),
        torch.optim.AdamW(others, lr=1.0, weight_decay=0.0, fused=True),
    ]
    parts, first = [network, *optimisers], 0
    if checkpoint.exists():
        first, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    started, recent = time.process_time(), []
    for step in range(first + 1, steps + 1):
        inputs, bonds, targets = collate(next_batch(step))
        loss = loss_of(network.train()(inputs, bonds), targets)
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(others, 5.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 4e-3 * min(step / 100, 1, 1.25 * (1 - step / steps) + 0.005)
            optimiser.step()
        recent.append(loss.item())
        if step % max(steps // 20, 1) == 0 or step == steps:
            torch.save((step, [part.state_dict() for part in parts]), checkpoint)
            with torch.no_grad():
                network.eval()
                seconds = time.process_time() - started
                print(f"{step}/{steps} {seconds:.0f} s loss {np.mean(recent):.3f} {report()}", flush=True)
            recent.clear()
