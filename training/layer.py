"""One round of message passing with its gradient, in fused loops that beat PyTorch's on a CPU."""

import numba
import numpy as np
import torch
from torch import Tensor

fused = numba.njit(fastmath=True, error_model="numpy", cache=True)
ZERO = np.float32(0)


@fused
def _widen(half: np.int16) -> np.float32:
    return np.int32(np.int32(half) << 16).view(np.float32)


@fused
def _halve(value: np.float32) -> np.int16:
    return np.int16((np.float32(value).view(np.int32) + 0x8000) >> 16)


def _bits(tensor: Tensor) -> np.ndarray:
    """NumPy has no bfloat16, so the loops see its bits."""
    return tensor.view(torch.int16).numpy()


@fused
def _normalise(state: np.ndarray, normal: np.ndarray, scales: np.ndarray) -> None:
    for atom in range(len(state)):
        row, out, total = state[atom], normal[atom], ZERO
        for k in range(len(row)):
            total += row[k] * row[k]
        scale = scales[atom] = np.float32(1 / np.sqrt(total / len(row) + 1e-6))
        for k in range(len(row)):
            out[k] = _halve(row[k] * scale)


@fused
def _normalise_back(
    normal: np.ndarray, scales: np.ndarray, d_normal: np.ndarray, d_state: np.ndarray
) -> None:
    for atom in range(len(normal)):
        row, d_row, out, total = normal[atom], d_normal[atom], d_state[atom], ZERO
        for k in range(len(row)):
            total += _widen(row[k]) * _widen(d_row[k])
        mean, scale = np.float32(total / len(row)), scales[atom]
        for k in range(len(row)):
            out[k] += scale * (_widen(d_row[k]) - _widen(row[k]) * mean)


@fused
def _exchange(parts: np.ndarray, bias: np.ndarray, bonds: np.ndarray, update: np.ndarray) -> None:
    """`parts` holds each atom's own, receiving and sending vectors. `bonds` is sorted by atom."""
    total, bond = np.empty(parts.shape[2], np.float32), 0
    for atom in range(len(parts)):
        own, receiver, out = parts[atom, 0], parts[atom, 1], update[atom]
        for k in range(len(total)):
            total[k] = _widen(own[k])
        while bond < bonds.shape[1] and bonds[0, bond] == atom:
            sender, kind = parts[bonds[1, bond], 2], bias[bonds[2, bond]]
            for k in range(len(total)):
                total[k] += max(_widen(receiver[k]) + _widen(sender[k]) + kind[k], ZERO)
            bond += 1
        for k in range(len(total)):
            out[k] = _halve(max(total[k], ZERO))


@fused
def _exchange_back(
    parts: np.ndarray,
    bias: np.ndarray,
    bonds: np.ndarray,
    update: np.ndarray,
    d_update: np.ndarray,
    d_parts: np.ndarray,
    d_bias: np.ndarray,
) -> None:
    width, bond = parts.shape[2], 0
    for atom in range(len(parts)):
        value, d_value, d_own = update[atom], d_update[atom], d_parts[atom, 0]
        for k in range(width):
            d_own[k] = d_value[k] * (value[k] > 0)
    received, sent = np.empty(width, np.float32), np.empty(width, np.float32)
    for atom in range(len(parts)):
        received[:] = 0
        sent[:] = 0
        while bond < bonds.shape[1] and bonds[0, bond] == atom:
            other, kind, d_kind = bonds[1, bond], bias[bonds[2, bond]], d_bias[bonds[2, bond]]
            receiver, sender, d_own = parts[atom, 1], parts[other, 2], d_parts[atom, 0]
            for k in range(width):
                flow = _widen(d_own[k]) * np.float32(_widen(receiver[k]) + _widen(sender[k]) + kind[k] > 0)
                received[k] += flow
                d_kind[k] += flow
            receiver, sender, d_own = parts[other, 1], parts[atom, 2], d_parts[other, 0]
            for k in range(width):
                sent[k] += _widen(d_own[k]) * np.float32(
                    _widen(receiver[k]) + _widen(sender[k]) + kind[k] > 0
                )
            bond += 1
        d_receiver, d_sender = d_parts[atom, 1], d_parts[atom, 2]
        for k in range(width):
            d_receiver[k] = _halve(received[k])
            d_sender[k] = _halve(sent[k])


class Layer(torch.autograd.Function):
    @staticmethod
    def forward(
        context, state: Tensor, spread: Tensor, bias: Tensor, gather: Tensor, bonds: Tensor
    ) -> Tensor:
        size, width = state.shape
        normal, update = (torch.empty(size, width, dtype=torch.bfloat16) for _ in range(2))
        scales = np.empty(size, np.float32)
        _normalise(state.detach().numpy(), _bits(normal), scales)
        spread, gather = spread.bfloat16(), gather.bfloat16()
        parts = (normal @ spread).view(size, 3, width)
        context.exchanged = (_bits(parts), bias.detach().numpy(), bonds.numpy(), _bits(update))
        _exchange(*context.exchanged)
        context.kept = (normal, scales, update, spread, gather)
        return (update @ gather).float().add_(state)

    @staticmethod
    def backward(context, d_state: Tensor) -> tuple[Tensor | None, ...]:
        normal, scales, update, spread, gather = context.kept
        size, width = d_state.shape
        d_half = d_state.bfloat16()
        d_parts = torch.empty(size, 3, width, dtype=torch.bfloat16)
        d_bias = np.zeros_like(context.exchanged[1])
        _exchange_back(*context.exchanged, _bits(d_half @ gather.T), _bits(d_parts), d_bias)
        d_parts, d_state = d_parts.view(size, -1), d_state.clone()
        _normalise_back(_bits(normal), scales, _bits(d_parts @ spread.T), d_state.numpy())
        return (
            d_state,
            (normal.T @ d_parts).float(),
            torch.from_numpy(d_bias),
            (update.T @ d_half).float(),
            None,
        )
