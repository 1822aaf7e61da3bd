"""The properties that a scan tries to prove beside its checks, as it reports them."""

NEVER_NEGATIVE = "never negative"
ORDERLESS = "the order of the batch does not matter"
SYMMETRIC = "symmetric"
SCALELESS = "blind to scale"
NO_GRADIENT = "no gradient to "
