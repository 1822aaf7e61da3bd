"""Processes that can be killed, and the tasks that they are given."""
