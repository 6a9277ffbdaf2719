"""From a change to findings to a verdict. Knows no file kind and no particular rule."""
