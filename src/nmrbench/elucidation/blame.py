"""How badly each atom of a structure fits, so that edits can go where they may help."""

import numpy as np

from nmrbench.elucidation.kernels.compiled import Floats
from nmrbench.elucidation.kernels.features import atom_classes, features_of
from nmrbench.elucidation.kernels.graph import DEGREE, ELEMENT, MAX_DEGREE, NEIGHBOUR, C, Graph
from nmrbench.elucidation.kernels.scoring import Target, score_graph

_MOST = 4.0


def blame(target: Target, graph: Graph) -> Floats:
    """From 0 up. An atom shares its worst neighbour's blame, which is all that a bare heteroatom has."""
    scored, classes = score_graph(target, graph), atom_classes(graph, features_of(graph))
    own = np.zeros(len(graph), np.float32)
    for match, spectrum in ((scored.carbons, target.carbons), (scored.protons, target.protons)):
        np.add.at(own, match.signals.atom, (match.flow * (match.costs + spectrum.gain)).sum(1))
    _, first, groups = np.unique(classes, return_index=True, return_inverse=True)
    own = own[first[groups]].clip(0, _MOST)
    bonded = np.arange(MAX_DEGREE) < graph[:, DEGREE, None]
    nearby = np.where(bonded, own.take(graph[:, NEIGHBOUR:], mode="clip"), 0).max(1)
    blamed: Floats = np.where(graph[:, ELEMENT] == C, (own + nearby) / 2, np.maximum(own, nearby))
    return blamed
