"""Proof that the guards are live, and the ways round them that are still open."""
