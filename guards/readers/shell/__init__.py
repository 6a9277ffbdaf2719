"""Shell code: parsed into a small syntax tree, then walked without running any of it."""
