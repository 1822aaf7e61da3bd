"""PyTorch's float types, apart from `formats`, which a cached run has no use for."""

# The digits of the significand, with the leading one, and the greatest exponent.
DTYPES = {"float32": (24, 127), "float64": (53, 1023), "bfloat16": (8, 127), "float16": (11, 15)}
