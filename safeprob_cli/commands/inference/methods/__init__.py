"""The numerics of each method of inference."""
