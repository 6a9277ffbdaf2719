"""Setting a repository up, taking it out again, and proving that the hooks are live."""
