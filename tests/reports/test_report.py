"""The private report: what it shows, and that untrusted text stays text in every format."""

import csv
import json
import re
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pandas as pd
import pytest
from support.sites import HOSTILE, PARTICIPANT, RESPONSE, SECRET_KEY, Page, files_of

from nmrbench import analysis

BOARD = "tables/leaderboard-course-1h-13c-formula"
PRINTED = HOSTILE.strip("\x07")


def figure_data(site, pattern):
    (path,) = (site / "figures").glob(f"{pattern}.csv")
    return pd.read_csv(path)


def test_every_figure_comes_in_four_formats(private):
    stems = {path.stem for path in (private / "figures").iterdir()}
    for kind in ("prompt", "temperature", "effort", "formula", "cost", "heat-map", "error-kinds", "gallery"):
        assert f"course-{kind}" in stems
    for kind in ("outcomes", "versus", "agreement", "odds-ratios", "mistake-ranks"):
        assert any(stem.startswith(f"course-{kind}-big-class") for stem in stems)
    for stem in stems:
        for suffix, start in {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml"}.items():
            assert (private / "figures" / f"{stem}.{suffix}").read_bytes().startswith(start)
        assert len(figure_data(private, stem)) > 0


def test_a_figure_without_data_names_the_command_that_would_supply_it(private):
    text = Page(private / "figures.html").text
    assert "The paper's Figure 8 — needs answers to its four problems: nmrbench add-recorded" in text
    assert "Accuracy by prompt — needs" not in text


def test_a_setting_is_compared_with_the_others_held_fixed(private):
    # The base prompt was also run at a higher effort, where it is always right.
    rows = figure_data(private, "course-prompt").groupby("prompt")
    assert rows["attempts"].sum().to_dict() == {"base": 15, "cot": 15}
    assert rows["accuracy"].mean().to_dict() == pytest.approx({"base": 12 / 15, "cot": 7 / 15})


def test_the_exported_leaderboard_is_the_stores(private, store):
    with analysis.Store.open(store) as opened:
        expected = analysis.leaderboard(opened).query("problem_set == 'course' and condition != '1H+13C'")
    rows = {row["entry"]: row for row in json.loads((private / f"{BOARD}.json").read_text())}
    assert set(rows) == set(expected["entry"])
    for row in expected.itertuples():
        assert [rows[row.entry][name] for name in ("accuracy", "low", "high")] == pytest.approx(
            [row.accuracy, row.low, row.high], abs=1e-7
        )
    assert rows[HOSTILE]["accuracy"] == pytest.approx(4 / 15)
    assert rows["pretend students"]["rank"] is None


def test_simulated_and_incomplete_results_are_marked(private):
    table = (private / f"{BOARD}.md").read_text()
    assert re.search(r"\| – \| pretend students \|[^|]*simulated", table)
    assert re.search(r"\| – \| mockllm/priced[^|]*\|[^|]*incomplete: 1 of 15 problems", table)
    for path in (private / "figures").glob("*.svg"):
        drawn = path.read_text()
        if "pretend students" in drawn:
            assert "HOLDS SIMULATED DATA" in drawn, path.name


def test_a_problem_page_shows_mistakes_retries_and_the_agents_evidence(private):
    page = Page(private / "problems/course/p1.html")
    assert "Problem p1: C4H9Br" in page.text
    assert re.search(r"Branching .*peak at \d\.\d\d ppm.* Given by big class \(people\), 12 of 12", page.text)
    assert "big classfirstwrong isomerCCCCBr12" in page.text
    assert "big classretrycorrectCC(C)CBr1" in page.text
    assert f"Verdict: accept. {RESPONSE}" in page.text
    assert "¹³C 21.001, 3" in page.text
    classes = page.values("class")
    assert classes.count("spectrum") == 2
    assert {"highlight", "peak highlight"} <= set(classes)
    assert SECRET_KEY in Page(private / "problems/lab/patent-pending.html").text


def test_no_participant_is_named_even_in_private(private):
    assert not [name for name, content in files_of(private).items() if PARTICIPANT.encode() in content]


@pytest.mark.parametrize("site", ["private", "public"])
def test_every_link_leads_to_a_file_inside_the_site(site, request):
    site = request.getfixturevalue(site)
    pages = {path: Page(path) for path in site.rglob("*.html")}
    for path, page in pages.items():
        assert not [source for source in page.values("src") if urlsplit(source).scheme]
        for link in map(urlsplit, page.values("href") + page.values("src")):
            if link.scheme == "https":
                continue
            target = (path.parent / link.path).resolve() if link.path else path
            assert target.is_file() and target.is_relative_to(site), (path, link)
            assert not link.fragment or link.fragment in pages[target].values("id"), (path, link)


def test_hostile_text_stays_text_in_html(private):
    for path in private.rglob("*.html"):
        page = Page(path)
        assert [tag for tag, _ in page.tags].count("script") == 1, path
        assert not [name for _, attributes in page.tags for name in attributes if name.startswith("on")], path
    assert Page(private / "problems/course/p1.html").text.count(PRINTED) >= 4


def test_hostile_text_stays_text_in_svg(private):
    texts = []
    for path in (private / "figures").glob("*.svg"):
        elements = list(ElementTree.parse(path).iter())
        assert not [element for element in elements if re.search(r"(script|img|}a)$", element.tag)]
        texts += [element.text or "" for element in elements]
    assert any(text.startswith("=cmd()<script>") for text in texts)


def test_hostile_text_stays_text_in_csv(private):
    cells = set()
    for path in private.rglob("*.csv"):
        with path.open(newline="", encoding="utf-8") as file:
            cells.update(cell for row in csv.reader(file) for cell in row)
    assert f"'{HOSTILE}" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]


def test_hostile_text_stays_text_in_latex_and_markdown(private):
    allowed = {
        *("begin", "end", "centering", "caption", "resizebox", "ifdim", "width", "linewidth", "else", "fi"),
        *("toprule", "midrule", "bottomrule", "textsuperscript", "textbackslash", "textless", "textgreater"),
        "textbar",
    }
    for path in (private / "tables").glob("*.tex"):
        body = path.read_text().partition("\n")[2]
        assert set(re.findall(r"\\([a-zA-Z]+)", body)) <= allowed
        assert not re.search(r"(?<!\\)[%$_#]", body)
        assert (
            len({len(re.findall(r"(?<!\\)&", line)) for line in body.splitlines() if line.endswith(r"\\")})
            == 1
        )
    assert r"\$\textbackslash{}input\{/etc/passwd\}\$ \& 5\%" in (private / f"{BOARD}.tex").read_text()
    table = (private / f"{BOARD}.md").read_text()
    assert "&lt;script&gt;" in table and "<" not in table and r"\[a\]" in table
    assert len({len(re.findall(r"(?<!\\)\|", line)) for line in table.splitlines()[2:]}) == 1
