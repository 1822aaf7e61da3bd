"""Text, JSON, JUnit, HTML and regression tests, made from results alone.

Each format is a module of its own, imported when it is asked for.
"""
