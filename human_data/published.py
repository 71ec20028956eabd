"""The figures that Sharlin et al. published, each with its source.

They are aggregates from another sample. No person's answers are public, so no attempt or accuracy in a
store is ever derived from them.
"""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

FILES = {
    name: Path(__file__).with_name("published_figures") / f"{name}.csv"
    for name in ("aggregates", "odds_ratios", "website_mistakes", "model_scores")
}


def aggregates() -> "pd.DataFrame":
    """Counts and group statistics of students and the website: `population`, `scope`, `metric`, `value`."""
    return _read("aggregates")


def odds_ratios() -> "pd.DataFrame":
    """The authors' mixed model for the `subset` of all students or the top quartile, with our terms."""
    return _read("odds_ratios")


def website_mistakes() -> "pd.DataFrame":
    """The website's wrong answers that Figure 8 names, with their `rank`. It gives no counts."""
    return _read("website_mistakes")


def model_scores() -> "pd.DataFrame":
    """Seven models' `accuracy` under each `condition`, as the preprint rounds it, and May 2025's prices."""
    return _read("model_scores")


def _read(name: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_csv(FILES[name], dtype={"problem_id": str})
