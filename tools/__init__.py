"""What is done. These names are all that a company's own tool needs."""

from tools.common.errors import PassingFault, ToolError
from tools.registry import Card, Context, Effect, Output, tool

__all__ = ["Card", "Context", "Effect", "Output", "PassingFault", "ToolError", "tool"]
