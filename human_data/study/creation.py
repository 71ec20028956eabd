"""Making a study, and codes for its participants."""

import tempfile
import uuid
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from nmrbench import problems as problem_sets
from nmrbench.errors import InputError
from nmrbench.human_data.study.assignment import choose_pool, deal
from nmrbench.human_data.study.codes import new_code, new_pseudonym
from nmrbench.human_data.study.model import MAX_PARTICIPANTS, Participant, Protocol, Study
from nmrbench.human_data.study.store import FILE_NAME, StudyStore, create_file
from nmrbench.tables import write_csv

CODES_FILE = "codes.csv"


def create_study(
    folder: str | Path,
    problems: str | Path | problem_sets.ProblemSet = "nmr_challenge",
    *,
    participants: int = 30,
    protocol: Protocol | None = None,
    name: str | None = None,
    only: Sequence[str] = (),
) -> list[Participant]:
    """Make a study in a new or empty folder that only its owner can read, and return who can take part."""
    folder = Path(folder).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists. A study needs a new or empty folder.")
    name = (name or folder.name).strip()
    if not 0 < len(name) <= 100:
        raise InputError("A study's name has 1 to 100 characters.")
    protocol = protocol or Protocol()
    problem_file = None
    if not isinstance(problems, problem_sets.ProblemSet):
        if problems not in problem_sets.SET_NAMES:
            problem_file = str(Path(problems).resolve())
        problems = problem_sets.load(problems)
    study = Study(
        id=uuid.uuid4().hex,
        name=name,
        protocol=protocol,
        problem_set=problems.name,
        problem_file=problem_file,
        data_version=problems.version,
        private=problems.private,
        instructor_secret=new_code(groups=6),
    )
    pool = choose_pool(problems, protocol, only)
    existed = folder.exists()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder if existed else folder.parent, prefix=".") as scratch:
        create_file(Path(scratch, FILE_NAME), study, pool)
        invited = invite(scratch, participants)
        folder.mkdir(exist_ok=True)
        folder.chmod(0o700)
        for file in (CODES_FILE, FILE_NAME):
            Path(scratch, file).replace(folder / file)
    return invited


def invite(study: str | Path, count: int) -> list[Participant]:
    """Make more codes, also while the study is served, and write the list of all codes again."""
    with StudyStore(study, writable=True) as store:
        with store.transaction():
            before = store.invited()
            if not 0 < count <= MAX_PARTICIPANTS - before:
                raise InputError(
                    f"The number of participants must be from 1 to {MAX_PARTICIPANTS - before:,}."
                )
            hands = deal(list(store.problems.values()), store.study.protocol)
            taken = {participant.id for participant in store.participants()}
            invited = []
            for hand in islice(hands, before, before + count):
                pseudonym = next(each for each in iter(new_pseudonym, None) if each not in taken)
                taken.add(pseudonym)
                invited.append(Participant(pseudonym, new_code()))
                store.add_participant(invited[-1], hand)
        rows = [(participant.code, participant.id) for participant in store.participants()]
        write_csv(store.file.with_name(CODES_FILE), ("code", "participant"), rows)
    return invited
