"""The DuckDB store of attempts, its views and statistics."""
