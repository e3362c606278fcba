"""The part of `safeprob check` that judges updates."""
