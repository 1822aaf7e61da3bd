"""Each ATen operation, as it arrives below autograd, recorded with its exact value."""
