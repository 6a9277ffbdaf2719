"""Experiments that measure a line of a rule file. No hook imports this package."""
