"""What the code holds in place of tensors, numbers and their text."""
