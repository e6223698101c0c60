"""Owns robots.txt, host turns and the browser. Never reads fields."""
