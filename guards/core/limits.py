"""How much input is read. Past a limit a file is named as unchecked, never passed as clean."""

MAX_FILE_BYTES = 4 * 1024 * 1024
MAX_NESTING = 100
MAX_PARSE_SECONDS = 2.0
MAX_JUDGING_SECONDS = 8.0  # for one file: every reader and every rule together
# What was read before a limit is still judged, but not for long.
SECONDS_PAST_A_LIMIT = 1.0


class PastLimitError(Exception):
    """Reading stopped at one of the limits. The message says which."""
