"""From tree-sitter's JavaScript and TypeScript to Python's `ast`, so one evaluator serves all."""
