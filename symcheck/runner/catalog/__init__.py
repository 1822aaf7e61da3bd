"""The claims of each spec file, with the verdicts that are already known."""
