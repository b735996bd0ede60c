from tools.connectors.remote.models import validate_address, validate_credentials

__all__ = ["validate_address", "validate_credentials"]
