"""Geometry, the camera model, sample types and errors. Imports nothing else of ours."""
