"""The spec language: its models, and the functions that compile a document to a Problem."""
