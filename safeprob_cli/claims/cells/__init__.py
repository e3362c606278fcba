"""The cells on which a claim is answered, and where they come from."""
