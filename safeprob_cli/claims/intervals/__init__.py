"""Confidence limits. `confidence.py` is the entry, and each lowered claim offers its own `limit.Limits`."""
