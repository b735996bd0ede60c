"""The company's databases: what they hold, who may read what, and running the model's SQL."""

QUERY_TOOLS = ("run_sql", "run_saved_query")
