"""Regenerate the README's picture of the leaderboard and its headline rows from a store.

    python docs/update_readme.py [--db nmrbench.duckdb] [--rows 3]

Both come from the public site, so they show nothing that `nmrbench publish` would not. It needs Chromium.
"""

import argparse
import os
import re
import shutil
import tempfile
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from nmrbench import reports
from nmrbench.files import atomic_path
from nmrbench.reports import wording
from nmrbench.reports.exports import markdown

ROOT = Path(__file__).resolve().parents[1]
MARKED = re.compile(r"(?<=<!-- leaderboard:start -->).*?(?=<!-- leaderboard:end -->)", re.DOTALL)
ENGINE = "nmrbench/engine"
WIDTH, HEIGHT = 1240, 960


def headline_rows(site: Path, most: int) -> str:
    """The best ranked rows of each leaderboard, and the built-in engine wherever it stands."""
    boards = [pd.read_json(path) for path in (site / "tables").glob("leaderboard-*.json")]
    boards.sort(key=lambda board: (wording.set_order(board["problem_set"][0]), board["condition"][0]))
    rows = []
    for board in boards:
        ranked = board[board["ranked"]].sort_values(["rank", "origin"], ascending=[True, False])
        # The engine's shipped answers and a run of it here are one result.
        ranked = ranked.drop_duplicates("solver")
        ranked = ranked[(ranked.reset_index().index < most) | (ranked["solver"] == ENGINE)]
        for place, row in enumerate(ranked.itertuples()):
            given = f"{wording.set_title(row.problem_set)}: {wording.condition_title(row.condition)}"
            rows.append(
                {
                    "Problems": f"{given} ({row.problem_count})" if place == 0 else "",
                    "Solver": row.entry,
                    "Answers": row.origin,
                    "Rank": wording.rank_range(row.rank_low, row.rank_high),
                    "Accuracy": wording.percent(row.accuracy),
                    "95% interval": wording.interval(row.low, row.high),
                }
            )
    return markdown(pd.DataFrame(rows), text_columns=3)


def photograph(site: Path, picture: Path) -> None:
    """The leaderboard without its introduction, down to the foot of a row."""
    with sync_playwright() as playwright, atomic_path(picture) as scratch:
        chromium = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        )
        page = chromium.new_page(viewport={"width": WIDTH, "height": HEIGHT}, device_scale_factor=1.5)
        page.goto((site / "index.html").as_uri())
        page.add_style_tag(content=".hero { display: none; } main { padding-top: 0; }")
        feet = page.eval_on_selector_all(
            "tbody tr", "rows => rows.map(row => row.getBoundingClientRect().bottom)"
        )
        height = max(foot for foot in feet if foot <= HEIGHT)
        page.screenshot(path=scratch, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--db", type=Path, default=Path("nmrbench.duckdb"))
    parser.add_argument(
        "--site", type=Path, help="a site that `nmrbench publish` already wrote, in place of --db"
    )
    parser.add_argument("--rows", type=int, default=3, help="how many of each leaderboard")
    parser.add_argument("--readme", type=Path, default=ROOT / "README.md")
    parser.add_argument("--picture", type=Path, default=ROOT / "docs" / "images" / "leaderboard.png")
    options = parser.parse_args()
    text = options.readme.read_text(encoding="utf-8")
    if not MARKED.search(text):
        parser.error(f"{options.readme} lacks <!-- leaderboard:start --> and <!-- leaderboard:end -->.")
    with tempfile.TemporaryDirectory() as folder:
        site = options.site or reports.publish(options.db, Path(folder) / "site").index.parent
        table = headline_rows(site, options.rows)
        photograph(site.resolve(), options.picture)
    with atomic_path(options.readme) as scratch:
        scratch.write_text(MARKED.sub(lambda _: f"\n{table}", text), encoding="utf-8")
    print(table)


if __name__ == "__main__":
    main()
