"""The commands of `guards trial`, one to a module."""
