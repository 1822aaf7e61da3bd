"""What an instance holds, and what its methods may do to it, read from their source."""
