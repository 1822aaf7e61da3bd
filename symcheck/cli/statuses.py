"""Exit statuses that no result gives."""

WRONG_CALL = 2
INTERRUPTED = 130
