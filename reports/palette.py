"""Colours that stay apart under colour blindness: Okabe and Ito's for solvers, Paul Tol's for categories."""

INK = "#1b2330"
SOFT = "#566070"
RULE = "#e3e0d8"

SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#888888")
MARKERS = ("o", "s", "D", "^", "v", "P", "X", "p")

OUTCOMES = {
    "correct": "#0b5f9c",
    "wrong_stereo": "#88ccee",
    "wrong_isomer": "#ddcc77",
    "wrong_formula": "#cc6677",
    "wrong_unspecified": "#999933",
    "ambiguous": "#44aa99",
    "unresolved": "#882255",
    "no_answer": "#d5d5d5",
    "truncated": "#8a8f98",
    "error": "#222222",
}
STUDENT_OUTCOMES = {"correct": "#0b5f9c", "wrong": "#ddcc77", "wrong_formula": "#cc6677"}
ERROR_KINDS = {
    "wrong_formula": "#cc6677",
    "ring_position": "#332288",
    "chain_position": "#88ccee",
    "ester_orientation": "#117733",
    "amide_orientation": "#999933",
    "branching": "#882255",
    "functional_group": "#ddcc77",
    "ring_system": "#44aa99",
    "stereo": "#aa4499",
    "other": "#d5d5d5",
}
MISTAKE_RANKS = {
    "rank_1": "#08306b",
    "rank_2": "#2171b5",
    "rank_3_to_5": "#6baed6",
    "rarer": "#c6dbef",
    "never_submitted": "#ddcc77",
    "invalid": "#882255",
}
