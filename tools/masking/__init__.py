"""Keeps private values from the model: `patterns` finds them, `vault` swaps them for labels."""
