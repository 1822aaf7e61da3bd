"""A goal as a combination of summed products of premises, found by a linear program."""
