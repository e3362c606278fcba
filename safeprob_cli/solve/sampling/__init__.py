"""The bootstrap behind confidence limits."""
