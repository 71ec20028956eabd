"""The verdicts that an attempt can get."""

from enum import StrEnum

GRADER_VERSION = "1"
"""Raised whenever a change can alter a grade. Results are ranked together only under one version."""


class Outcome(StrEnum):
    CORRECT = "correct"
    WRONG_STEREO = "wrong_stereo"
    WRONG_ISOMER = "wrong_isomer"
    WRONG_FORMULA = "wrong_formula"
    AMBIGUOUS = "ambiguous"
    UNRESOLVED = "unresolved"
    NO_ANSWER = "no_answer"
    TRUNCATED = "truncated"
    ERROR = "error"


class ErrorKind(StrEnum):
    """How a wrong structure differs from the key."""

    WRONG_FORMULA = "wrong_formula"
    STEREO = "stereo"
    RING_POSITION = "ring_position"
    ESTER_ORIENTATION = "ester_orientation"
    AMIDE_ORIENTATION = "amide_orientation"
    CHAIN_POSITION = "chain_position"
    BRANCHING = "branching"
    RING_SYSTEM = "ring_system"
    FUNCTIONAL_GROUP = "functional_group"
    OTHER = "other"
