"""The spend guard's rules, one in each module."""
