"""A command that an agent is about to run: shell, in a known folder, with nobody watching."""
