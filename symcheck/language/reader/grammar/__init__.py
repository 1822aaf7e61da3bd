"""Reading each kind of syntax.

The grammar is recursive: an expression calls a function, whose statements and types hold more
expressions. So these modules import one another, as modules. Whatever reads no expression belongs
in a package below.
"""
