"""Functions that need plain numbers or real strides, replaced above autograd."""
