"""Small edits of a structure. All but the last three keep its formula."""

import numpy as np

from nmrbench.elucidation.kernels.compiled import Flags, Floats, Ints, as_int, compiled, inner
from nmrbench.elucidation.kernels.features import CONJUGATED, Features, features_of
from nmrbench.elucidation.kernels.graph import (
    CHARGE,
    COLUMNS,
    DEGREE,
    ELEMENT,
    HYDROGENS,
    NEIGHBOUR,
    VALENCE,
    C,
    Graph,
    is_valid,
    link,
    unlink,
)
from nmrbench.elucidation.kernels.prior import PRIOR_TERMS, prior_terms
from nmrbench.elucidation.kernels.scoring import (
    FIRST_PRIOR_TERM,
    Batch,
    H,
    Memory,
    Target,
    append,
    cost_if_new,
)
from nmrbench.elucidation.kernels.sites import subgraph

(
    SWITCH_BONDS,
    MOVE_BOND,
    MOVE_BOND_AND_HYDROGEN,
    SWAP_ELEMENTS,
    MOVE_HYDROGEN,
    MOVE_DOUBLE_BOND,
    OPEN_RING,
    CLOSE_RING,
    OPEN_RING_ELSEWHERE,
    CLOSE_RING_ELSEWHERE,
    MOVE_LINKER,
    MOVE_LINKER_TO_END,
    CHANGE_ELEMENT,
    ADD_ATOM,
    REMOVE_ATOM,
) = range(15)
_MAX_EDITS = 60_000
# An edit that makes a structure this much stranger is not worth a prediction.
_PRIOR_MARGIN = 12.0


@inner
def _aromatic_systems(graph: Graph, features: Features) -> Ints:
    """A number shared by the atoms of each system of conjugated rings, and of its own for any other atom."""
    system, changed = np.arange(len(graph)), True
    while changed:
        changed = False
        for atom in range(len(graph)):
            for slot in range(graph[atom, DEGREE]):
                other = graph[atom, NEIGHBOUR + slot]
                if features.bonds[atom, slot] >= CONJUGATED and system[other] < system[atom]:
                    system[atom], changed = system[other], True
    return system


@compiled
def list_edits(graph: Graph, features: Features, free_elements: Flags) -> Ints:
    """Rows of an edit's kind and four atoms. Many will not give a valid structure.

    Aromatic rings are rearranged but seldom broken, since that is nearly always for the worse.
    """
    size, pi, bonds, conjugated = len(graph), features.pi, features.bonds, features.conjugated
    edits, count = np.empty((_MAX_EDITS, 5), np.int64), np.zeros(1, np.int64)
    system = _aromatic_systems(graph, features)

    def add(kind: int, a: int, b: int, c: int, d: int) -> None:
        if count[0] < _MAX_EDITS:
            for column, value in enumerate((as_int(kind), as_int(a), as_int(b), as_int(c), as_int(d))):
                edits[count[0], column] = value
            count[0] += 1

    for a in range(size):
        for c in range(size):
            if a < c and graph[a, ELEMENT] != graph[c, ELEMENT]:
                add(SWAP_ELEMENTS, a, c, a, a)
            if a != c and graph[a, HYDROGENS] and pi[c] and not pi[a]:
                add(MOVE_HYDROGEN, a, c, a, a)
            if a < c and pi[a] and pi[c] and not (conjugated[a] and conjugated[c]):
                add(CLOSE_RING, a, c, a, a)
        for element in range(H):
            if free_elements[element]:
                add(CHANGE_ELEMENT, a, a, a, element)
                add(ADD_ATOM, a, a, a, element)
                if element == 0 and graph[a, DEGREE] <= 2 and size > 2:
                    add(REMOVE_ATOM, a, a, a, a)
        for slot in range(graph[a, DEGREE]):
            b, aromatic = as_int(graph[a, NEIGHBOUR + slot]), bonds[a, slot] >= CONJUGATED
            benzenoid, saturated_ring = bonds[a, slot] == CONJUGATED + 1, 0 < bonds[a, slot] < CONJUGATED
            if a < b and bonds[a, slot] and not benzenoid:
                add(OPEN_RING, a, b, a, a)
            for c in range(size):
                if graph[c, HYDROGENS] and (not benzenoid or (graph[b, DEGREE] == 3 and pi[c] > 0)):
                    add(MOVE_BOND_AND_HYDROGEN, a, b, c, c)
                if pi[c] and not benzenoid and (conjugated[c] != 6 or graph[c, ELEMENT] != C):
                    add(MOVE_BOND, a, b, c, c)
                if a < b and pi[a] and pi[b] and graph[c, HYDROGENS] and not aromatic:
                    for d in range(c):
                        if graph[d, HYDROGENS] and system[c] != system[d]:
                            add(CLOSE_RING_ELSEWHERE, a, b, c, d)
                for other_slot in range(graph[c, DEGREE] if a < b else 0):
                    d, other_kind = as_int(graph[c, NEIGHBOUR + other_slot]), bonds[c, other_slot]
                    spares_benzene = not benzenoid and other_kind != CONJUGATED + 1
                    if a < min(c, d) and b not in (c, d) and (spares_benzene or system[a] == system[c]):
                        add(SWITCH_BONDS, a, b, c, d)
                    if c < d and graph[c, HYDROGENS] and graph[d, HYDROGENS] and other_kind < CONJUGATED:
                        if pi[a] and pi[b] and not benzenoid:
                            add(MOVE_DOUBLE_BOND, a, b, c, d)
                        if saturated_ring:
                            add(OPEN_RING_ELSEWHERE, a, b, c, d)
        if _linker_ends(graph, features, a)[0] >= 0:
            for c in range(size):
                if graph[c, HYDROGENS] and c != a:
                    add(MOVE_LINKER_TO_END, a, a, c, c)
                for slot in range(graph[c, DEGREE]):
                    d = as_int(graph[c, NEIGHBOUR + slot])
                    if c < d and a not in (c, d) and bonds[c, slot] != CONJUGATED + 1:
                        add(MOVE_LINKER, a, a, c, d)
    return edits[: count[0]]


@inner
def _linker_ends(graph: Graph, features: Features, atom: int) -> tuple[int, int]:
    """The two atoms that a chain or ring atom joins, where it has only terminal atoms besides. Else -1."""
    first, second, ends = -1, -1, 0
    for slot in range(graph[atom, DEGREE]):
        other = graph[atom, NEIGHBOUR + slot]
        if graph[other, DEGREE] > 1 or graph[atom, DEGREE] == 2:
            first, second, ends = second, other, ends + 1
    return (first, second) if ends == 2 and features.conjugated[atom] != 6 else (-1, -1)


@inner
def _shift_hydrogens(graph: Graph, a: int, b: int, c: int, d: int) -> None:
    """One each from `c` and `d` to `a` and `b`."""
    for atom, change in ((a, 1), (b, 1), (c, -1), (d, -1)):
        graph[atom, HYDROGENS] += change


@inner
def _set_element(graph: Graph, atom: int, element: int) -> None:
    graph[atom, HYDROGENS] += VALENCE[element] - VALENCE[graph[atom, ELEMENT]]
    graph[atom, ELEMENT] = element


@compiled
def apply_edit(parent: Graph, features: Features, edit: Ints) -> tuple[Graph, bool]:
    """The edited graph, and whether it is a valid structure."""
    kind, a, b, c, d = edit[0], edit[1], edit[2], edit[3], edit[4]
    graph, done = parent.copy(), True
    if kind in (SWITCH_BONDS, MOVE_BOND, MOVE_BOND_AND_HYDROGEN, OPEN_RING, OPEN_RING_ELSEWHERE):
        unlink(graph, a, b)
    if kind == SWITCH_BONDS:
        unlink(graph, c, d)
        done = link(graph, a, c) and link(graph, b, d)
    elif kind in (MOVE_BOND, MOVE_BOND_AND_HYDROGEN):
        done = link(graph, a, c)
        if kind == MOVE_BOND_AND_HYDROGEN:
            _shift_hydrogens(graph, b, a, c, a)
    elif kind == SWAP_ELEMENTS:
        _set_element(graph, a, as_int(parent[b, ELEMENT]))
        _set_element(graph, b, as_int(parent[a, ELEMENT]))
    elif kind == MOVE_HYDROGEN:
        _shift_hydrogens(graph, b, a, a, a)
    elif kind in (MOVE_DOUBLE_BOND, OPEN_RING_ELSEWHERE, CLOSE_RING_ELSEWHERE):
        _shift_hydrogens(graph, a, b, c, d)
        done = kind != CLOSE_RING_ELSEWHERE or link(graph, c, d)
    elif kind == CLOSE_RING:
        done = link(graph, a, b)
    elif kind in (MOVE_LINKER, MOVE_LINKER_TO_END):
        first, second = _linker_ends(parent, features, a)
        unlink(graph, a, first)
        unlink(graph, a, second)
        done = link(graph, first, second) and link(graph, a, c)
        if kind == MOVE_LINKER:
            unlink(graph, c, d)
            done = done and link(graph, a, d)
        else:
            _shift_hydrogens(graph, a, a, c, a)
    elif kind == CHANGE_ELEMENT:
        _set_element(graph, a, d)
    elif kind == ADD_ATOM:
        graph = np.concatenate((parent, np.zeros((1, COLUMNS), np.int16)))
        graph[-1, ELEMENT], graph[-1, HYDROGENS] = d, VALENCE[d] - 1
        graph[a, HYDROGENS] -= 1
        done = link(graph, a, len(parent))
    elif kind == REMOVE_ATOM:
        first, second = as_int(graph[a, NEIGHBOUR]), as_int(graph[a, NEIGHBOUR + graph[a, DEGREE] - 1])
        unlink(graph, a, first)
        if first == second:
            graph[first, HYDROGENS] += 1 + features.pi[a]
        else:
            unlink(graph, a, second)
            done = link(graph, first, second)
        graph = subgraph(graph, np.arange(len(graph)) != a)
        done = done and parent[a, CHARGE] == 0
    for atom in range(len(graph)):
        done = done and graph[atom, HYDROGENS] >= 0
    return graph, done and is_valid(graph)


@inner
def _strangeness(target: Target, graph: Graph, features: Features) -> float:
    terms, total = prior_terms(target.counts, graph, features), 0.0
    for term in range(PRIOR_TERMS):
        total += terms[term] * target.weights[FIRST_PRIOR_TERM + term]
    return total


@compiled
def score_edits(
    target: Target, memory: Memory, parent: Graph, edits: Ints, visit: int, bound: float
) -> tuple[Batch, Floats]:
    """The new structures that the edits give, where they cost less than `bound`."""
    features = features_of(parent)
    limit = _strangeness(target, parent, features) + _PRIOR_MARGIN
    kept = Batch(
        np.empty((len(edits) * (len(parent) + 1), COLUMNS), np.int16), np.zeros(len(edits) + 1, np.int64)
    )
    costs, count = np.empty(len(edits), np.float32), as_int(0)
    for index in range(len(edits)):
        graph, valid = apply_edit(parent, features, edits[index])
        if not valid:
            continue
        edited = features_of(graph)
        if _strangeness(target, graph, edited) < limit:
            costs[count] = cost_if_new(target, memory, graph, edited, visit)
            if costs[count] < bound:
                append(kept, count, graph)
                count += 1
    return Batch(kept.atoms[: kept.starts[count]].copy(), kept.starts[: count + 1].copy()), costs[:count]
