"""Claims: bounds, estimates, tipping points and confidence limits."""
