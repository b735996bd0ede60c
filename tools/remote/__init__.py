"""Only for released migrations. The code is in `tools.connectors.remote`."""
