"""The entry point through which Inspect finds our tasks, solvers, tools and scorers."""
