"""The part of `check` that lays out the answers to claims."""
