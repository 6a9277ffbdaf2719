"""Measuring the rules: on the fixture history, and on a repository's own."""
