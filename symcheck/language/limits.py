"""What the reader refuses. Each limit is far above real use, and is stated in the manual."""

FILE_BYTES = 8_000_000
DIGITS = 1_000  # of a written number
EXPONENT = 1_000  # of ten, in a written number
POWER_BITS = 1_000_000  # of a power of two written numbers
NESTING = 100  # expressions or branches inside one another
TERMS = 2_000  # operators in one chain, such as a written sum
PARTS = 100_000  # expressions in one claim or definition, with its local functions written out
TYPE_PARTS = 2_000
AXES = 16
IMPORT_DEPTH = 50
SYNTAX_ERRORS = 20  # in one file, before the reader stops looking for what it can still read
