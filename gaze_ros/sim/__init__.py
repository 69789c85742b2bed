"""Rendered people with exact labels. Needs the `sim` extra.

Shapes are in head millimetres: origin between the eyes, x to the right of someone who faces the
person, y up and z out of the face, scaled so that the eye centres are 63 apart.
"""
