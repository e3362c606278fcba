"""Confidence limits for claims. `confidence.py` is the entry, and `intervals.py` chooses the method."""
