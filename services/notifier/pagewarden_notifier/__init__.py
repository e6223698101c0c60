"""Owns baselines, history, edges, the outbox and delivery. Never reads a page."""
