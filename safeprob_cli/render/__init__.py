"""Results to text: a page and JSON fields for each command, and one module for each format."""
