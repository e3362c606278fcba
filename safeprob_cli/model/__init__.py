"""What a spec declares, as immutable data."""
