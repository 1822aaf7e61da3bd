"""The proved rewrites that the kernel's normal form is offered."""
