"""Owns recipes and fetch strategies, and is the only model client. Never sends alerts."""
