"""A study in which people answer problems in a browser. `web` serves it."""

from nmrbench.human_data.study.creation import create_study, invite
from nmrbench.human_data.study.model import Phase, Protocol
from nmrbench.human_data.study.records import StudyRecords, StudySubmission, export_study, read_study
from nmrbench.human_data.study.store import is_study

__all__ = [
    "Phase",
    "Protocol",
    "StudyRecords",
    "StudySubmission",
    "create_study",
    "export_study",
    "invite",
    "is_study",
    "read_study",
]
