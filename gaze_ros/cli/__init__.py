"""The `gaze-ros` command, one file a subcommand."""
