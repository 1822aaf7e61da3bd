"""What a name can stand for, and where it is looked up."""
