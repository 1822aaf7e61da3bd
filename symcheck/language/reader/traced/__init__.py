"""From a traced declaration and the values of a call to a `core.Traced` node."""
