"""What auditors read: every request to a model, and each turn as a timeline."""
