"""Labelled faces, in our own layout and in the public sets' published ones."""
