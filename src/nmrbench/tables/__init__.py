"""Users' tables: CSV, Excel, JSON Lines and Parquet, read as people really save them."""

from nmrbench.tables.reading import open_text, read_table
from nmrbench.tables.table import BadRow, Table, list_bad_rows
from nmrbench.tables.writing import safe_cell, write_csv

__all__ = ["BadRow", "Table", "list_bad_rows", "open_text", "read_table", "safe_cell", "write_csv"]
