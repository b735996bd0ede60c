"""Helpers that know nothing of tools or chats. Any module may import them."""
