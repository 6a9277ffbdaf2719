"""What happened in this clone, in SQLite. It holds no prompts, keys or file contents."""
