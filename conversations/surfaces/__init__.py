"""The ways in. Each calls `conversations.actions`, and shows the same turns and events."""
