"""From Python's syntax tree to the core language. Each part imports only those below it.

files      which names a file declares and imports
grammar    expressions, statements, types, functions and claims
traced     the `core.Traced` node of a call of PyTorch code
names      what a name can stand for, and the scopes in which it is looked up
library    the functions and methods that a spec can call
syntax     the text and its tree, with no meaning yet
"""
