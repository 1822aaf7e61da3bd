"""How a function or class is called, as plain data that every other part shares."""
