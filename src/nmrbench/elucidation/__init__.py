"""Shift prediction, verification and structure search, with no LLM."""
