"""From a response to an answer, a structure and an outcome."""
