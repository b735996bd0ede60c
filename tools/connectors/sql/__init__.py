"""The company's databases: what they hold, who may read what, and running the model's SQL."""
