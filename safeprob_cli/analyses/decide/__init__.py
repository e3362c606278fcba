"""Decisions: criteria, rules and their safety."""
