from tools.connectors.sql.admin import meaning, rights, sources

__all__ = ["meaning", "rights", "sources"]
