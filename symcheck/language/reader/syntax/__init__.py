"""A spec as text and as a syntax tree. Nothing here knows what a name stands for."""
