"""Readers of headset recordings. None runs code from a file."""
