"""What an update predicts, and whether that is safe."""
