"""What OpenAPI services and MCP servers share: tools that another system describes and runs."""
