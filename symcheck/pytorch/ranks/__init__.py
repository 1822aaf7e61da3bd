"""Code that runs on the ranks of a process group."""
