"""The shifts that the CSP5 networks give, from the weights in the `csp5` package.

They are PaiNN networks (Schütt et al., 2021). Fused loops run them many times faster than the package does.
"""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numba
import numpy as np
import torch
from rdkit import Chem
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers
from scipy.spatial.distance import pdist
from torch import Tensor
from torch.nn import functional

SOLVENTS = {"CDCl3": 1, "DMSO-d6": 2}
"""Their rows in the networks' solvent tables."""
_LAYERS, _NEIGHBOURS, _CUTOFF = 6, 20, 5.0
_RELAXATION_STEPS = 80
_DISUBSTITUTED = Chem.MolFromSmarts("*-[CH1]=!@[CH1,ND2]-*")


def embedded(mol: Chem.Mol, seed: int) -> Chem.Mol | None:
    """One relaxed conformer with its hydrogens, unless the molecule is too strained to have one."""
    mol, settings = Chem.Mol(mol), rdDistGeom.ETKDGv3()
    settings.randomSeed, settings.maxIterations = seed, 4
    # Most disubstituted double bonds that chemists make are trans.
    for first, begin, end, last in mol.GetSubstructMatches(_DISUBSTITUTED) if seed % 8 else ():
        bond = mol.GetBondBetweenAtoms(begin, end)
        bond.SetStereoAtoms(*((first, last) if bond.GetBeginAtomIdx() == begin else (last, first)))
        bond.SetStereo(Chem.BondStereo.STEREOTRANS)
    # Embedding is several times faster before the hydrogens are added.
    if rdDistGeom.EmbedMolecule(mol, settings) < 0:
        return None
    mol = Chem.AddHs(mol, addCoords=True)
    if rdForceFieldHelpers.MMFFOptimizeMolecule(mol, maxIters=_RELAXATION_STEPS, nonBondedThresh=6) < 0:
        if not rdForceFieldHelpers.UFFHasAllMoleculeParams(mol):
            return None
        rdForceFieldHelpers.UFFOptimizeMolecule(mol, maxIters=_RELAXATION_STEPS)
    return mol if pdist(mol.GetConformer().GetPositions()).min() > 0.8 else None


@cache
def _weights(nucleus: str) -> dict[str, Tensor]:
    package = Path(find_spec("csp5").origin).parent
    return torch.load(package / f"models/CSP5-{nucleus}/best_model.pt", map_location="cpu")


@cache
def _halved(nucleus: str) -> dict[str, Tensor]:
    return {name: value.bfloat16() for name, value in _weights(nucleus).items()}


@cache
def _element_rows() -> dict[int, int]:
    from csp5.api import _load_artifacts_cached

    tokenizer = _load_artifacts_cached("csp5-13c", "cpu").preprocessor.atom_tokenizer
    return {number: tokenizer(number) for number in range(1, 54)}


@numba.njit(fastmath=True, cache=True)
def _pass_messages(
    sent: np.ndarray,
    filters: np.ndarray,
    edges: np.ndarray,
    directions: np.ndarray,
    old_vectors: np.ndarray,
    scalars: np.ndarray,
    vectors: np.ndarray,
) -> None:
    for edge in range(len(edges)):
        atom, other = edges[edge]
        out, message, gate = scalars[atom], sent[other, 0], filters[edge, 0]
        for k in range(len(out)):
            out[k] += message[k] * gate[k]
        kept, kept_gate, new, new_gate = sent[other, 1], filters[edge, 1], sent[other, 2], filters[edge, 2]
        for axis in range(3):
            out, old, along = vectors[atom, axis], old_vectors[other, axis], directions[edge, axis]
            for k in range(len(out)):
                out[k] += old[k] * kept[k] * kept_gate[k] + along * new[k] * new_gate[k]


def _edges(mols: Sequence[Chem.Mol]) -> tuple[np.ndarray, np.ndarray]:
    """Each atom's nearest neighbours, and the vectors from them to it."""
    edges, offsets, first = [], [], 0
    for mol in mols:
        places, distances = mol.GetConformer().GetPositions(), Chem.Get3DDistanceMatrix(mol)
        nearest = np.argsort(distances)[:, 1 : _NEIGHBOURS + 1]
        atoms, ranks = np.nonzero(np.take_along_axis(distances, nearest, 1) < _CUTOFF)
        edges.append(np.stack([atoms, nearest[atoms, ranks]], 1) + first)
        offsets.append(places[atoms] - places[nearest[atoms, ranks]])
        first += len(places)
    return np.concatenate(edges), np.concatenate(offsets).astype(np.float32)


@torch.no_grad()
def shifts(mols: Sequence[Chem.Mol], nucleus: str) -> np.ndarray:
    """A row for each atom of the embedded molecules in turn, and a column for each of `SOLVENTS`."""
    weights, halved = _weights(nucleus), _halved(nucleus)

    def dense(name: str, values: Tensor) -> Tensor:
        return functional.linear(values.bfloat16(), halved[f"{name}.weight"], halved.get(f"{name}.bias"))

    def head(name: str, last: int, values: Tensor) -> Tensor:
        hidden = functional.silu(values @ weights[f"{name}.0.weight"].T + weights[f"{name}.0.bias"])
        return hidden @ weights[f"{name}.{last}.weight"][0] + weights[f"{name}.{last}.bias"]

    edges, offsets = _edges(mols)
    lengths = np.linalg.norm(offsets, axis=1, keepdims=True)
    directions, scaled = offsets / lengths, torch.from_numpy(lengths / _CUTOFF)
    envelope = 1 / scaled - 28 * scaled**5 + 48 * scaled**6 - 21 * scaled**7
    basis = functional.pad(envelope * (weights["bessel_basis.frequencies"] * scaled).sin(), (0, 1), value=1)
    rows = [_element_rows()[atom.GetAtomicNum()] for mol in mols for atom in mol.GetAtoms()]
    # Few distinct shapes let PyTorch reuse its matrix kernels.
    scalars = weights["embedding.weight"][rows + [0] * (-len(rows) % 16)]
    size, width = scalars.shape
    vectors = torch.zeros(size, 3, width)
    for layer in range(_LAYERS):
        conv, update = f"convs.{layer}", f"updates.{layer}"
        sent = dense(f"{conv}.dense_phi", functional.silu(dense(f"{conv}.dense_s", scalars))).float()
        radial = torch.cat([weights[f"{conv}.dense_w.weight"].T, weights[f"{conv}.dense_w.bias"][None]])
        state = (vectors.clone().numpy(), scalars.numpy(), vectors.numpy())
        for start in range(0, len(edges), 128):
            part = slice(start, start + 128)
            filters = (basis[part].numpy() @ radial.numpy()).reshape(-1, 3, width)
            _pass_messages(sent.view(size, 3, width).numpy(), filters, edges[part], directions[part], *state)
        half = vectors.bfloat16()
        u, v = dense(f"{update}.lin_u", half).float(), dense(f"{update}.lin_v", half).float()
        mixed = functional.silu(dense(f"{update}.dense1", torch.cat([scalars, (v * v).sum(1).sqrt()], 1)))
        vector_gate, product_gate, shift = dense(f"{update}.dense_a", mixed).float().chunk(3, 1)
        scalars += (u * v).sum(1) * product_gate + shift
        vectors.addcmul_(u, vector_gate[:, None])
    plain, columns = head("mlp", 2, scalars), []
    for solvent in SOLVENTS.values():
        context = torch.cat([scalars, weights["solvent_embedding.weight"][solvent].expand(size, -1)], 1)
        columns.append(plain + weights["solvent_bias.weight"][solvent] + head("solvent_adapter", 3, context))
    return torch.stack(columns, 1).numpy()[: len(rows)]
