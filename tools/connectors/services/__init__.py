"""Existing HTTP services as tools, from their OpenAPI documents."""
