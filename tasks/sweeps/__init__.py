"""Grids of tasks, models and solvers, run through Inspect's eval sets here or on Slurm."""
