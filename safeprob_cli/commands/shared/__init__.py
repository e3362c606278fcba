"""What the results and pages of several commands have in common."""
