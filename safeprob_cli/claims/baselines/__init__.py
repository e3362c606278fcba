"""What missing at random fills in. `fit.py` chooses the fit, and each gives a `baseline.Baseline`."""
