"""Pages as blocks, and what every format shares."""
