"""The ways to optimise over a credal set, one for each kind of knowledge."""
