"""Decision rules over a credal set."""
