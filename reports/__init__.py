"""Figures, the leaderboard and the site."""

from nmrbench.reports.building import Site, publish, report

__all__ = ["Site", "publish", "report"]
