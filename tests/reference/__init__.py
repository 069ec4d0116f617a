"""Generates the manual's reference from the tables in the code. `tests/run reference` runs it."""
