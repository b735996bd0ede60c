"""The tools that need to know what was said. Importing a module registers its tools."""

from conversations.agent_tools import recall, sending  # noqa: F401
from conversations.figures import calculate  # noqa: F401
