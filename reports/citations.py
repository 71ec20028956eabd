"""What the paper published, as tables and figures that stay apart from the store's own results."""

from dataclasses import replace

import pandas as pd

from nmrbench.human_data import published
from nmrbench.reports import palette, wording
from nmrbench.reports.exports import Table
from nmrbench.reports.figures import model
from nmrbench.reports.figures.model import Figure
from nmrbench.reports.figures.tidying import as_shares

_CITATION = "Sharlin et al., ChemRxiv 2025, doi:10.26434/chemrxiv-2025-x8h36"
_SAMPLE = "Published, another sample"


def model_scores() -> Table:
    data = published.model_scores()
    wide = data.pivot(index="model", columns="condition", values="accuracy")
    wide = wide[["1H+13C+formula", "1H+formula", "1H"]].sort_values("1H+formula", ascending=False)
    printed = wide.map(lambda share: wording.percent(share, 0)).rename(columns=wording.condition_title)
    caption = f"Accuracy on 115 NMR-Challenge problems, by the authors' grading. From {_CITATION}."
    return Table(
        "cited-model-scores",
        "Seven models in the NMR-Challenge paper",
        caption,
        data,
        printed.reset_index(names="Model"),
        text_columns=1,
    )


def website_mistakes() -> Table:
    data = published.website_mistakes().drop(columns="problem_id")
    printed = pd.DataFrame(
        {"Key": data["key"], "Wrong answer, as printed": data["answer"], "Rank": data["rank"]}
    )
    caption = f"Ranks among the wrong structures sent to NMR-Challenge.com. From Figure 8 of {_CITATION}."
    return Table(
        "cited-website-mistakes", "The website's ranked mistakes", caption, data, printed, text_columns=2
    )


def website_success() -> Table:
    data = published.aggregates().query("metric == 'success_mean_pct'")
    printed = pd.DataFrame(
        {
            "Problems": data["scope"].str.removeprefix("problems "),
            "n": data["n"].map(wording.number),
            "People's success": data["value"].map("{:.0f}%".format),
        }
    )
    caption = (
        f"Mean success on NMR-Challenge.com, where retries count and wrong formulas do not. From {_CITATION}."
    )
    return Table(
        "cited-website-success", "The website's success rates", caption, data, printed, text_columns=1
    )


def odds_rows(odds: pd.DataFrame, subset: str, sample: str) -> pd.DataFrame:
    """A mixed model's terms for the solvers, in the form that the odds figures draw."""
    solver = odds["term"].str.extract(r"(?s)^solver\[T\.(.*)\]$")[0]
    against = "Against everyone" if subset == "all" else "Against the top quartile"
    rows = odds.assign(solver=solver, against=against, sample=sample).dropna(subset="solver")
    return rows[["solver", "against", "sample", "odds_ratio", "low", "high", "observations"]]


def published_odds() -> pd.DataFrame:
    subsets = published.odds_ratios().groupby("subset")
    return pd.concat(odds_rows(rows, str(subset), _SAMPLE) for subset, rows in subsets).assign(
        simulated=False
    )


ODDS_CHART = model.Intervals(
    "solver",
    "odds_ratio",
    hue="sample",
    panel="against",
    n="observations",
    axis="Odds of a right answer, relative to the people's",
    ratios=True,
)
RANKS_CHART = model.Shares("solver", palette.MISTAKE_RANKS, "Rank of the model's top mistake among people's")


def cited_figures() -> list[Figure]:
    ranks = published.aggregates().query("metric.str.startswith('mistake_rank:')")
    ranks = pd.DataFrame(
        {
            "solver": ranks["population"].str.removeprefix("NMR-Challenge.com vs "),
            "category": ranks["metric"].str.removeprefix("mistake_rank:"),
            "share": ranks["value"] / ranks["n"],
            "n": ranks["value"].astype(int),
        }
    )
    return [
        Figure(
            "cited-odds-ratios",
            "cited",
            "",
            "people",
            "Published odds against 140 undergraduates",
            "Right of the line, the model beats the students. These are effects, not accuracies.",
            f"{_SAMPLE}: the mixed model of {_CITATION}. Bars are 95% intervals. n counts observations.",
            published_odds().drop(columns="simulated"),
            replace(ODDS_CHART, hue=None),
        ),
        Figure(
            "cited-mistake-ranks",
            "cited",
            "",
            "people",
            "Published overlap with the website's mistakes",
            "Where each model's most common mistake stands among those that people sent to "
            "NMR-Challenge.com.",
            f"{_SAMPLE}: {_CITATION}. n counts problems whose top mistake has the right formula.",
            as_shares(ranks, "category", palette.MISTAKE_RANKS),
            RANKS_CHART,
        ),
    ]
