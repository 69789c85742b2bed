"""From pictures to gaze rays."""
