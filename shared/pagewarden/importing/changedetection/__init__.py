"""Backups of changedetection.io."""
