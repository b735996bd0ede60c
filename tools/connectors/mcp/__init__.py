"""MCP servers as tools, and web search."""
