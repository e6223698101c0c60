"""Witnesses: each makes claims of a value and of the place it came from."""
