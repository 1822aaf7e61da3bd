"""Certificate files: writing them, and rechecking them later."""
