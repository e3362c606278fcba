"""What a claim can be about. Each kind of quantity is one module with a subclass of `base.Quantity`."""
