"""`pytest specs` runs one test for each claim."""
