"""Reading attempts from their sources, grading them and writing them to the store."""
