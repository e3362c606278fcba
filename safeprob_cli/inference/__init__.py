"""The numerics of statistical models, in floats."""
