"""Which claims are asked about one loss or one pair, and what their answers come to."""
