"""Bayes nets in BIF, and the joint of some of their nodes."""
