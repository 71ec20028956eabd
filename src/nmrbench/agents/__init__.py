"""Inspect solvers and tools over the elucidation engine."""
