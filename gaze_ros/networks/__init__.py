"""The networks, their weight files and the inference runtime."""
