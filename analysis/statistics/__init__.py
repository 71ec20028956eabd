"""Clustered intervals, paired tests, agreement between solvers and the mixed model."""
