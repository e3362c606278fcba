"""From a typed spec and its data to the model."""
