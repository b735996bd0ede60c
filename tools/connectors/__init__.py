"""The systems that tools reach. Each offers its tools from an `agent_tools` module."""
