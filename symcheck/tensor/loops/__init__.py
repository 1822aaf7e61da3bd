"""What a loop over a size computes, given what one general step of it does."""
