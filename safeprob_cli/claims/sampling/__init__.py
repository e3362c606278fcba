"""Confidence limits for claims."""
