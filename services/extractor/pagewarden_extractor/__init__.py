"""Runs recipes and verifies every value. Never learns, and never calls a model."""
