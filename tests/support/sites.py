"""A store of made-up answers that exercises every page and figure, and ways to read a built site."""

import csv
import json
from html.parser import HTMLParser

from inspect_ai.model import ModelOutput, ModelUsage, get_model
from support import scripted

from nmrbench import analysis, problems
from nmrbench.chem import parse_peaks
from nmrbench.problems import Difficulty, ProblemSet, make_problem
from nmrbench.tasks.custom import custom

HOSTILE = (
    '=cmd()<script>window.hacked=1</script><img src=x onerror="window.hacked=1">'
    "$\\input{/etc/passwd}$ & 5% | _x_ [a](javascript:1)\x07"
)
HOSTILE_ID = '../<b onmouseover="1">@'
RESPONSE = "my scratchpad says kumquat"
PARTICIPANT = "Wilhelmina Quill"

# Key, a wrong isomer, and shifts that are rough estimates.
_KINDS = (
    (
        "CCCOC=O",
        "CCOC(C)=O",
        "8.06 (s, 1H), 4.13 (t, 2H), 1.69 (m, 2H), 0.97 (t, 3H)",
        "161.2, 65.5, 22.0, 10.3",
    ),
    ("CC(C)CBr", "CCCCBr", "3.31 (d, 2H), 1.97 (m, 1H), 1.03 (d, 6H)", "42.5, 30.7, 21.0"),
    (
        "COc1ccc(Cl)cc1",
        "COc1ccccc1Cl",
        "7.23 (d, 2H), 6.82 (d, 2H), 3.78 (s, 3H)",
        "158.2, 129.3, 125.5, 115.2, 55.4",
    ),
)
SECRET_KEY, SECRET_WRONG, SECRET_NAME = "ClCCCCCCI", "CC(Cl)CCCCI", "Compound Zanzibar"
SECRET_ID = "patent-pending"


def _posed(id, smiles, h, c, **more):
    return make_problem(id, smiles, parse_peaks(h, "1H"), parse_peaks(c, "13C"), **more)


def _write_sets(folder):
    ids = [HOSTILE_ID, *(f"p{number}" for number in range(1, 15))]
    levels = list(Difficulty)
    course = [
        _posed(id, _KINDS[place % 3][0], *_KINDS[place % 3][2:], difficulty=levels[place // 5])
        for place, id in enumerate(ids)
    ]
    secret = _posed(
        SECRET_ID,
        SECRET_KEY,
        "3.53 (t, 2H), 3.19 (t, 2H), 1.6 (m, 8H)",
        "44.9, 33.3, 32.3, 29.7, 25.8, 6.7",
        name=SECRET_NAME,
    )
    problems.write(ProblemSet("course", tuple(course)), folder / "course.jsonl")
    problems.write(ProblemSet("lab", (secret,)), folder / "lab.jsonl")
    return ids


def _answer(place, right):
    return _KINDS[place % 3][0 if right else 1]


def _add_predictions(db, folder, ids, solver, right, **options):
    path = folder / f"{len(list(folder.iterdir()))}.jsonl"
    rows = [{"id": id, "candidates": [_answer(place, right(place)), "CC"]} for place, id in enumerate(ids)]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    options = {"condition": "1H+13C+formula", "kind": "llm", **options}
    analysis.add(db, path, analysis.AddOptions(str(folder / "course.jsonl"), solver, **options))


def _add_cohort(db, folder, ids, cohort, size):
    path = folder / f"cohort{size}.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["participant", "problem", "structure", "time"])
        for person in range(size):
            # Only one person meets the last problem.
            for place, id in enumerate(ids if person == 0 else ids[:-1]):
                right = place != 1 and (person * 7 + place * 3) % 11 < 4 + person % 5
                rows.writerow([f"{PARTICIPANT} {person}", id, _answer(place, right), "2026-03-01T10:00:00"])
        rows.writerow([f"{PARTICIPANT} 0", "p1", HOSTILE, "2026-03-01T11:00:00"])
        rows.writerow([f"{PARTICIPANT} 0", "p1", _answer(1, True), "2026-03-01T12:00:00"])
    analysis.add_humans(db, path, cohort, analysis.CohortOptions(str(folder / "course.jsonl")))


def _priced_model(reply):
    def answer(*_):
        output = ModelOutput.from_content("mockllm/priced", reply)
        output.usage = ModelUsage(input_tokens=70, output_tokens=30, total_tokens=100, total_cost=0.002)
        return output

    return get_model("mockllm/priced", custom_outputs=answer)


def fill_store(folder):
    """The set `course` has models, an agent and cohorts. The set `lab` has one secret problem."""
    from nmrbench.agents.solvers import nmr_agent
    from nmrbench.human_data.simulation import CohortModel, simulate_cohort
    from nmrbench.human_data.study import Protocol

    db, ids = folder / "store.duckdb", _write_sets(folder)
    usual = {"prompt": "base", "temperature": 1.0, "effort": "low"}
    _add_predictions(db, folder, ids, "steady", lambda place: place % 5 > 0, **usual)
    _add_predictions(db, folder, ids, "steady", lambda place: place % 2, **{**usual, "prompt": "cot"})
    _add_predictions(db, folder, ids, "steady", lambda place: place % 4, **{**usual, "temperature": 0.0})
    _add_predictions(db, folder, ids, "steady", lambda place: True, **{**usual, "effort": "high"})
    _add_predictions(db, folder, ids, "steady", lambda place: place < 3, **usual, condition="1H+13C")
    _add_predictions(db, folder, ids, HOSTILE, lambda place: place % 4 == 0)
    _add_cohort(db, folder, ids, "big class", 12)
    _add_cohort(db, folder, ids, "tiny seminar", 3)
    course = problems.load(folder / "course.jsonl")
    rows = simulate_cohort(course, CohortModel(12), Protocol(easy=3, moderate=3, hard=2, optional=0))
    analysis.add_simulated(db, rows, course, "pretend students")

    reply = f"{RESPONSE} {HOSTILE}\n<answer>{SECRET_WRONG}</answer>"
    scripted.run(custom(file=str(folder / "lab.jsonl")), folder / "lab", model=_priced_model(reply))
    on_course = custom(file=str(folder / "course.jsonl"))
    reply = f"{RESPONSE} {HOSTILE}\n<answer>CCCCBr</answer>"
    scripted.run(on_course, folder, model=_priced_model(reply), sample_id="p1")
    verifier = scripted.scripted(lambda _: {"verdict": "accept", "analysis": f"{RESPONSE} {HOSTILE}"})
    on_course = custom(file=str(folder / "course.jsonl"))
    scripted.run(on_course, folder, model=verifier, solver=nmr_agent(effort=0.05), sample_id="p1")
    analysis.add(db, [folder / "logs", folder / "lab" / "logs"])
    return db


def files_of(site):
    return {
        path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()
    }


class Page(HTMLParser):
    """A page's text, tags and addresses."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [found[attribute] for _, found in self.tags if attribute in found]
