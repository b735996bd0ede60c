"""A model's text as people read it."""
