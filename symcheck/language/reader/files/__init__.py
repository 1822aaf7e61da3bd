"""The top level of a file, and the files that it imports. No type or body is read here."""
