"""Playing the game."""
