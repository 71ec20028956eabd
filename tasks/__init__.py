"""Inspect tasks, their prompts and sweeps. Every `inspect` command loads this, so it imports nothing."""
