"""Where pictures come from. `open_source` chooses among the other files here."""
