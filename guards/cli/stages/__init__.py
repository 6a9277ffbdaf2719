"""One module for each git hook, under `guards hook`."""
