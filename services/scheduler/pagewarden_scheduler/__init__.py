"""Owns watches, due times and leases. Never touches a page."""
