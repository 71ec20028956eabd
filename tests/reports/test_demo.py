"""`nmrbench demo`"""

import json

from support.sites import Page

from nmrbench import analysis
from nmrbench.problems import catalogue


def test_without_the_published_data_the_demo_says_so_and_uses_the_practice_set(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("NMRBENCH_MIRROR", str(tmp_path / "no mirror"))
    monkeypatch.setenv("INSPECT_EVAL_MODEL", "nobody/costly")
    monkeypatch.setattr("nmrbench.downloads.cache_dir", lambda: tmp_path / "no cache")
    # An earlier test may have left the published set in memory.
    catalogue._load_built_in.cache_clear()
    db = tmp_path / "store.duckdb"
    for _ in range(2):
        code, output, errors = cli("demo", "--limit", 2, "--db", db, "--out", tmp_path / "report", "--json")
        assert code == 0, errors
    assert len(list(tmp_path.rglob("*.eval"))) == 1
    assert "Cannot get nmr_challenge" in errors and "Using the practice set" in errors
    assert json.loads(output)["index"] == str(tmp_path / "report" / "index.html")
    with analysis.Store.open(db) as store:
        rows = store.query("SELECT problem_set, solver, attempts, unranked_because FROM entries")
    assert rows.to_numpy().tolist() == [["practice", "nmrbench/engine", 2, "circular"]]
    text = Page(tmp_path / "report" / "index.html").text
    assert "Practice set (simulated)" in text and "nmrbench/engine simulated, circular" in text

    code, _, errors = cli("publish", "--db", db, "--out", tmp_path / "site")
    assert code == 1 and "only simulated results" in errors
    assert not (tmp_path / "site").exists()
