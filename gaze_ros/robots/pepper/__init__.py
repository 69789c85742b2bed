"""Pepper's manners, and its connection through libqi."""
