"""Ways to find a failing input at one shape: by chance, by descent, or by the solver."""
