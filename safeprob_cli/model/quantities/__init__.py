"""What a claim can be about. Each kind of quantity is a subclass of `base.Quantity`."""
