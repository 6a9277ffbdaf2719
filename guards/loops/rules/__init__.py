"""The rules of the loops guard."""
