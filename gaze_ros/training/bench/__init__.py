"""Timing each stage and interface on this machine."""
