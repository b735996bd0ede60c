"""What is done. These names are all that a company's own tool needs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tools.common.errors import PassingFault, ToolError

__all__ = ["Card", "Context", "Effect", "Output", "PassingFault", "Readers", "ToolError", "tool"]

if TYPE_CHECKING:
    from tools.context import Context
    from tools.registry import Card, Output, tool
    from tools.traits import Effect, Readers
else:

    def __getattr__(name: str) -> Any:
        """On first use, or each capped process would begin by loading Django and pydantic."""
        if name not in __all__:
            raise AttributeError(f"module 'tools' has no attribute {name!r}")
        homes = (import_module(f"tools.{home}") for home in ("traits", "context", "registry"))
        return next(getattr(home, name) for home in homes if hasattr(home, name))
