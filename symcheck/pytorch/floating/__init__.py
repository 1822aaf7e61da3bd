"""Bounds on what a `floating` call computes, from the graph of each of its cases."""
