"""Inspect tasks, their prompts and sweeps."""
