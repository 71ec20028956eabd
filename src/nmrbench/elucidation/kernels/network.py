"""The forward pass of the shift network: message passing over the heavy atoms."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from nmrbench.elucidation.kernels.compiled import Floats, as_int, compiled, inner
from nmrbench.elucidation.kernels.features import INPUTS, Features, network_inputs
from nmrbench.elucidation.kernels.graph import DEGREE, NEIGHBOUR, Graph

# The columns of a prediction. Scales are of the error, and GAP is half the split of a CH2's two protons.
C_SHIFT, C_SCALE, H_SHIFT, H_SCALE, H_GAP = range(5)

# A tile of the product that fits the processor's vector registers.
_ROWS = 4
_LANES = 64 if binding.get_host_cpu_features().get("avx512f") else 16


class Network(NamedTuple):
    embedding: Floats
    spread: Floats
    """For each layer, from an atom's state to its own, receiving and sending vectors."""
    bonds: Floats
    gather: Floats
    hidden: Floats
    output: Floats
    offset: Floats


@intrinsic  # type: ignore[untyped-decorator]
def _add_tile(_: Any, left: Any, right: Any, out: Any, depth: Any, width: Any) -> Any:
    """Add one tile of `left @ right` to `out`, given as addresses. BLAS is slow on matrices this small."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        real, whole = ir.FloatType(), ir.IntType(64)
        vector = ir.VectorType(real, _LANES)
        left, right, out = (builder.inttoptr(address, real.as_pointer()) for address in arguments[:3])
        depth, width = arguments[3:]
        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{_LANES}f32"
        )

        def lanes(base: Any, row: Any) -> Any:
            return builder.bitcast(builder.gep(base, [builder.mul(row, width)]), vector.as_pointer())

        targets = [lanes(out, whole(row)) for row in range(_ROWS)]
        sums = [cgutils.alloca_once_value(builder, builder.load(target, align=4)) for target in targets]
        with cgutils.for_range(builder, depth) as loop:
            weights = builder.load(lanes(right, loop.index), align=4)
            for row, total in enumerate(sums):
                value = builder.load(
                    builder.gep(left, [builder.add(builder.mul(whole(row), depth), loop.index)])
                )
                first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
                spread = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), _LANES)(None))
                builder.store(builder.call(multiply_add, [spread, weights, builder.load(total)]), total)
        for target, total in zip(targets, sums, strict=True):
            builder.store(builder.load(total), target, align=4)

    return types.void(*[types.int64] * 5), emit


@inner
def _add_product(left: Floats, right: Floats, out: Floats) -> None:
    depth, width = right.shape
    for column in range(0, width, _LANES):
        for row in range(0, len(left), _ROWS):
            _add_tile(
                as_int(left.ctypes.data) + 4 * row * depth,
                as_int(right.ctypes.data) + 4 * column,
                as_int(out.ctypes.data) + 4 * (row * width + column),
                depth,
                width,
            )


@inner
def _normalise(state: Floats, normal: Floats) -> None:
    width = state.shape[1]
    for atom in range(len(state)):
        total = np.float32(0)
        for k in range(width):
            total += state[atom, k] * state[atom, k]
        scale = np.float32(1) / np.sqrt(total / np.float32(width) + np.float32(1e-6))
        for k in range(width):
            normal[atom, k] = state[atom, k] * scale


@compiled
def predict(network: Network, graph: Graph, features: Features) -> Floats:
    """One row of shifts and error scales for each atom."""
    embedding, spread, bond_bias, gather, hidden, output, offset = network
    size, width, zero = len(graph), embedding.shape[1], np.float32(0)
    rows = -(-size // _ROWS) * _ROWS
    state, work = np.zeros((rows, width), np.float32), np.empty((rows, width), np.float32)
    parts = np.empty((rows, 3 * width), np.float32)
    inputs, kinds = network_inputs(graph, features), features.bonds
    # Unsigned indexes spare the check for negative ones, which would keep these loops from being vectorised.
    receiving, sending = np.uint64(width), np.uint64(2 * width)
    for atom in range(size):
        for column in range(INPUTS):
            row = inputs[atom, column]
            for k in range(width):
                state[atom, k] += embedding[row, k]
    for layer in range(len(spread)):
        _normalise(state, work)
        parts.fill(0)
        _add_product(work, spread[layer], parts)
        for atom in range(size):
            for k in range(width):
                work[atom, k] = parts[atom, k]
            for slot in range(graph[atom, DEGREE]):
                other, kind = graph[atom, NEIGHBOUR + slot], kinds[atom, slot]
                for k in range(width):
                    message = parts[atom, receiving + np.uint64(k)] + parts[other, sending + np.uint64(k)]
                    work[atom, k] += max(message + bond_bias[layer, kind, k], zero)
            for k in range(width):
                work[atom, k] = max(work[atom, k], zero)
        _add_product(work, gather[layer], state)
    _normalise(state, work)
    state.fill(0)
    _add_product(work, hidden, state)
    prediction = np.empty((size, len(offset)), np.float32)
    for atom in range(size):
        for column in range(len(offset)):
            total = offset[column]
            for k in range(width):
                total += max(state[atom, k], zero) * output[column, k]
            prediction[atom, column] = total
        prediction[atom, C_SCALE] = np.exp(prediction[atom, C_SCALE]) + 0.15
        prediction[atom, H_SCALE] = np.exp(prediction[atom, H_SCALE]) + 0.015
        prediction[atom, H_GAP] = max(prediction[atom, H_GAP], zero)
    return prediction
