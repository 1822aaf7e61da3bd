"""The text of the declarations and claims that are written for the runner."""
