"""What rays mean: for now, one person's calibration."""
