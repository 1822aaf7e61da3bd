"""What lies on the disk: the project, its settings, and which of its files are specs."""
