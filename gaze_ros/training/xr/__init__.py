"""Training headset networks, and the HOIGaze paper's experiments."""
