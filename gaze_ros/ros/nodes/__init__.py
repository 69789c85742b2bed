"""One thin file a node: convert, call, publish."""
