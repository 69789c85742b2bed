"""Gaze from a headset's head, hands and objects. Inside, z is up and a head looks along x."""
