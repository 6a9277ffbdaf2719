"""Reports as text for people and agents, and as data for programs."""
