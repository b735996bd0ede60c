"""Scoring the model: real turns, compared with gold SQL."""
