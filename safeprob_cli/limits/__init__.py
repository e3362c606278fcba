"""Every stated limit, each with its reason. A module holds those of one layer."""
