"""Data sets, losses, training and evaluation."""
