"""The part of `safeprob check` that tells of forecasts in a log."""
