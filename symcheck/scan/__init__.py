"""`scan` and `diff`: they write claims about code that has none, and give them to the runner.

This file imports nothing, since workers need only a few of the modules here.
"""
