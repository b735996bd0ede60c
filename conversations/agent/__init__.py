"""What the model is told, and what is done with its replies."""
