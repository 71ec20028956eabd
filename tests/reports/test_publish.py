"""The public site: what it must never hold, and how it takes an earlier one's place."""

import json
import re
import runpy
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import sites
from support.sites import Page, files_of

from nmrbench import analysis, problems, reports
from nmrbench.chem.identity import constitution_key


def holders(site, text):
    return [name for name, content in files_of(site).items() if text.encode() in content or text in name]


@pytest.mark.parametrize(
    "secret",
    [
        sites.RESPONSE,
        sites.SECRET_KEY,
        sites.SECRET_NAME,
        sites.SECRET_ID,
        "CC(Cl)CCCCI",
        "C6H12ClI",
        "tiny seminar",
        "pretend students",
        "What people submitted",
        ".eval",
    ],
)
def test_what_is_private_is_not_published(private, public, secret):
    assert holders(private, secret)
    assert not holders(public, secret)


def test_no_pseudonym_or_path_is_published(store, public):
    with analysis.Store.open(store) as opened:
        people = opened.query("SELECT DISTINCT participant FROM attempts WHERE solver_kind = 'human'")
    everything = b"".join(files_of(public).values())
    assert len(people) >= 12
    assert not [name for name in people["participant"] if name.encode() in everything]
    assert str(store.parent).encode() not in everything


def test_a_large_cohort_is_published_only_where_enough_of_it_answered(private, public):
    assert "big class" in Page(public / "problems/course/p1.html").text
    assert "big class" in Page(private / "problems/course/p14.html").text
    assert "big class" not in Page(public / "problems/course/p14.html").text
    heat = pd.read_csv(public / "figures/course-heat-map.csv")
    assert heat[heat["solver"].str.startswith("big class")]["attempts"].min() == 12
    # A quarter of twelve people is a small group.
    assert holders(private, "Top quartile") and not holders(public, "Top quartile")


def test_the_same_store_gives_the_same_bytes_and_replaces_the_earlier_site(store, public, tmp_path, cli):
    site = shutil.copytree(public, tmp_path / "site")
    (site / "solvers" / "withdrawn.html").write_text("stale")
    (site / "CNAME").write_text("leaderboard.example")
    code, output, _ = cli("publish", "--db", store, "--out", site, "--reveal", "course", "--json")
    assert code == 0
    assert json.loads(output)["withheld"] == ["pretend students on course", "tiny seminar on course"]
    assert files_of(site) == {**files_of(public), "CNAME": b"leaderboard.example"}
    assert list(tmp_path.iterdir()) == [site]


def test_a_failed_build_leaves_the_earlier_site_whole(store, public, tmp_path, monkeypatch):
    site = shutil.copytree(public, tmp_path / "site")

    def full_disk(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_text", full_disk)
    with pytest.raises(OSError, match="No space"):
        reports.publish(store, site)
    assert files_of(site) == files_of(public)
    assert list(tmp_path.iterdir()) == [site]


@pytest.mark.parametrize(
    ("command", "marker", "message"),
    [
        ("publish", None, "is not a site that nmrbench wrote"),
        ("report", "[]", "is not a site that nmrbench wrote"),
        ("demo", None, "is not a site that nmrbench wrote"),
        ("report", '{"format": 1, "kind": "public site"}', "holds a public site"),
        ("publish", '{"format": 1, "kind": "private report"}', "holds a private report"),
        ("publish", '{"format": 2, "kind": "public site"}', "newer nmrbench"),
    ],
)
def test_other_folders_are_left_alone(cli, tmp_path, command, marker, message):
    (tmp_path / "index.html").write_text("my thesis")
    if marker:
        (tmp_path / "nmrbench-site.json").write_text(marker)
    before = files_of(tmp_path)
    code, _, errors = cli(command, "--db", tmp_path / "store.duckdb", "--out", tmp_path)
    assert code == 1 and message in errors
    assert files_of(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "message"), [("nmr_challenge", "cannot be published"), ("corse", "It has: course, lab")]
)
def test_only_a_set_of_ones_own_can_be_revealed(cli, store, tmp_path, name, message):
    code, _, errors = cli("publish", "--db", store, "--out", tmp_path / "site", "--reveal", name)
    assert code == 1 and message in errors


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_readme_gets_its_rows_and_picture_from_the_public_site(public, tmp_path, monkeypatch):
    readme = tmp_path / "README.md"
    readme.write_text("Top\n<!-- leaderboard:start -->\nold\n<!-- leaderboard:end -->\nRest\n")
    options = ["--site", public, "--readme", readme, "--picture", tmp_path / "board.png", "--rows", "1"]
    monkeypatch.setattr(sys, "argv", ["update_readme.py", *map(str, options)])
    runpy.run_path(str(Path(__file__).parents[2] / "docs" / "update_readme.py"), run_name="__main__")
    text = readme.read_text()
    assert text.startswith("Top\n<!-- leaderboard:start -->\n| Problems") and text.endswith("end -->\nRest\n")
    assert re.search(r"steady \(.*effort=high\) \| imported \| \S+ \| 100.0%", text) and "\nold" not in text
    assert (tmp_path / "board.png").read_bytes().startswith(b"\x89PNG")


def test_options_show_responses_and_smaller_groups_of_a_revealed_set(store, tmp_path):
    db, lab = tmp_path / "store.duckdb", analysis.CohortOptions(str(store.with_name("lab.jsonl")))
    analysis.add(db, store.parent / "lab" / "logs")
    wrong = "CCC(Cl)CCCI"
    for cohort, rows in {"forum": {wrong: 3, sites.SECRET_KEY: 1}, "pair": {sites.SECRET_KEY: 2}}.items():
        counts = tmp_path / f"{cohort}.csv"
        lines = [f"{sites.SECRET_ID},{structure},{count}" for structure, count in rows.items()]
        counts.write_text("\n".join(["problem,structure,count", *lines]))
        analysis.add_humans(db, counts, cohort, lab)
    site = reports.publish(db, tmp_path / "site", min_group=3, responses=True, reveal=["lab"])
    text = Page(site.index.parent / "problems" / "lab" / f"{sites.SECRET_ID}.html").text
    assert sites.RESPONSE in text and sites.SECRET_KEY in text
    assert f"Given by forum (people), 3 of 4 {wrong}" in text
    assert site.withheld == ["pair on lab"]


FIGURE_8 = {
    constitution_key(key) for key in ("CC(=O)COc1ccccc1", "COC(=O)c1ccccc1C", "Oc1ccccc1Br", "CCOc1ccccc1C=O")
}


def test_no_nmr_challenge_key_is_published_beyond_figure_8(published_data, tmp_path):
    db = tmp_path / "store.duckdb"
    analysis.add_recorded(db, ["nmr_challenge"])
    site = reports.publish(db, tmp_path / "site", responses=True).index.parent
    with analysis.Store.open(db) as store:
        answers = store.query("SELECT DISTINCT smiles FROM attempts WHERE smiles IS NOT NULL")["smiles"]
        responses = store.query("SELECT response FROM responses WHERE length(response) > 200")["response"]
    posed = problems.load("nmr_challenge")

    figure = pd.read_csv(site / "figures/nmr_challenge-figure-8.csv")
    assert set(map(constitution_key, figure["key"])) == FIGURE_8
    assert "problem_id" not in figure and not figure["label"].str.contains("problem").any()

    files = {
        name: content.decode()
        for name, content in files_of(site).items()
        if not name.endswith(("png", "pdf"))
    }
    assert not [name for name, text in files.items() if 'class="molecule"' in text or "gallery" in name]
    text = "\n".join(content for name, content in files.items() if "figure-8" not in name)
    words = set(re.split(r"""[\s<>",]+""", text))
    assert not words & {
        smiles for smiles in (*answers, *(problem.smiles for problem in posed)) if len(smiles) > 2
    }
    assert not [response for response in responses if response[100:160] in text]
    # The people page cites Figure 8's names, with no numbers or spectra.
    cites = ("people.html", "figure-8", "cited-website-mistakes")
    text = "\n".join(
        content for name, content in files.items() if not any(part in name for part in cites)
    ).lower()
    assert not [problem.name for problem in posed if problem.name.lower() in text]
    assert "Withheld" in Page(site / "problems" / "nmr_challenge" / f"{posed[0].id}.html").text

    people = Page(site / "people.html").text
    assert "no answers from real people" in people and "benzyl acetate" in people and "84.8%" in people
    assert pd.read_csv(site / "figures/cited-odds-ratios.csv")["odds_ratio"].max() == pytest.approx(58.79)
