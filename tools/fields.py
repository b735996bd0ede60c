"""Released migrations name these here. All other code imports `tools.common.fields`."""

from tools.common.fields import EncryptedTextField, validate_time_zone

__all__ = ["EncryptedTextField", "validate_time_zone"]
