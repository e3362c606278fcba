"""Data files and Bayes nets."""
