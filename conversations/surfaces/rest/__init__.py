"""The REST routes of sessions, turns and notices."""
