"""The claims in the languages of other tools, and the programs that run those tools."""
