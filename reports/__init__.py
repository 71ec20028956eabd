"""Figures, the leaderboard and the site."""
